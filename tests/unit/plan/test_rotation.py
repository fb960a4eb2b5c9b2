"""Extra models, from the variable to the router's list, with the stand-in headers of test_sizing."""

import configparser
import json

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.inference import CPU
from plugins.module_utils.model.runnable import Artefacts
from plugins.module_utils.plan import grants, memory_choice, wiring
from tests.support.inventory import describe
from tests.unit.plan.test_sizing import plan  # noqa: F401 - a fixture

SMALL, LARGE = {"model": "/short.gguf"}, {"model": "/9B.gguf", "mmproj": "/mmproj.gguf"}


def settings(**models):
    return f"local_llm_model: /short.gguf\nlocal_llm_extra_models: {json.dumps(models)}"


def wired(service, layout):
    settled = memory_choice.concrete(service)
    return wiring.wire(settled, {}, Artefacts("/x", models={n: m.source for n, m in settled.models.items()}), layout)


@pytest.fixture
def extra(plan):  # noqa: F811
    return lambda gib=32, before=None, **models: plan({}, gib, settings(**models), before=before)["local_llm_extra"]


def test_the_plan_reserves_the_largest_and_not_the_sum(extra):
    alone, both = extra(large=LARGE), extra(small=SMALL, large=LARGE)
    assert both.choice.use == alone.choice.use
    assert extra(small=SMALL).choice.use[CPU] < both.choice.use[CPU] / 4


def test_holders_learn_each_models_context(extra):
    service = extra(**{"small": SMALL, "large": LARGE, "brief-1.5": SMALL | {"context": "2048"}})
    facts = grants.providers([service])["extra-chat"].offer.facts
    assert facts == {"models": {"small": 8192, "large": 80000, "brief-1.5": 2048}, "slots": 1}


def test_a_smaller_model_keeps_the_context_that_a_larger_one_gives_up(extra):
    contexts = extra(12, large=LARGE, middle={"model": "/4B.gguf"}).choice.rotation
    assert contexts["large"] < contexts["middle"] == 80000


def test_a_choice_holds_until_an_entry_changes(extra):
    before = {"local_llm_extra": extra(12, large=LARGE)}
    assert extra(64, before, large=LARGE).choice == before["local_llm_extra"].choice
    assert extra(64, before, large=LARGE | {"context": 4096}).choice.rotation == {"large": 4096}


def test_the_router_has_a_section_for_each_and_no_model_of_its_own(extra, layout):
    runnable, environment = wired(extra(large=LARGE, small=SMALL | {"chat_template": "/my tools.jinja"}), layout)
    presets = configparser.ConfigParser()
    presets.read_string(next(s.content for s in runnable.seeds if s.path == environment["LLAMA_ARG_MODELS_PRESET"]))
    assert {name: dict(presets[name]) for name in presets.sections()} == {
        "large": {"ctx-size": "80000", "model": "/9B.gguf", "mmproj": "/mmproj.gguf"},
        "small": {"ctx-size": "8192", "model": "/short.gguf", "chat-template-file": "/my tools.jinja"},
    }
    assert "LLAMA_ARG_MODEL" not in environment


def test_a_path_that_the_router_would_cut_short_is_refused(extra, layout):
    with pytest.raises(PaddockError, match=r"small: model is at .*Rename or move"):
        wired(extra(small={"model": "/a#b/short.gguf"}), layout)


def test_it_has_its_own_network_whatever_the_chat_server_has(tmp_path):
    services = describe(tmp_path, f"{settings(small=SMALL)}\nlocal_llm_network: host", ["local_llm"])
    assert {s.name: s.network for s in services if s.installed} == {"local-llm-ggml": "host", "local-llm-extra": "none"}


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"Local-Chat": SMALL}, "Local-Chat has another use"),
        ({"whisper-1": SMALL}, "whisper-1 has another use"),
        ({"cloud/large": SMALL}, "cannot be a model's name"),
        ({"a]\n[b": SMALL}, "cannot be a model's name"),
        ({"a": "/short.gguf"}, "a must be a mapping"),
        ({"a": {}}, "a names no file"),
        ({"a": {"model": 5}}, "a: model must be of type str"),
        ({"a": SMALL | {"contxt": 1}}, "Did you mean context"),
        ({"a": SMALL | {"context": "8k"}}, "a: context cannot be '8k'"),
        ({"a": SMALL | {"context": 9000}}, "a: context is 9000.*Set it to 8192 or less"),
        ({"a": {"model": "https://example.org/a.gguf"}}, "Set local_llm_extra_models: a: model_sha256"),
        ({"a": {"model": "/bert.gguf"}}, "is not a chat model"),
        ({"a": {"model": "/35B.gguf"}}, "They fit without local_llm_extra_models"),
    ],
)
def test_what_cannot_work_is_refused(extra, models, message):
    with pytest.raises(PaddockError, match=message):
        extra(16, **models)
