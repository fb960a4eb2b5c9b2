"""With a stand-in for the sandbox in which ggml is asked. The test hosts ask real ones."""

import json
import subprocess

import pytest

from plugins.module_utils.model.inference import Inference
from plugins.module_utils.model.runnable import Artefacts
from plugins.module_utils.sandbox import confined
from plugins.module_utils.service import slow_builds
from plugins.module_utils.system import processor
from tests.support.services import server


@pytest.fixture
def asked(layout, monkeypatch):
    """The questions so far. The stand-in library holds its own answer."""
    questions = []

    def run(argv, *_arguments, **_options):
        questions.append(argv)
        with open(argv[-2]) as library:
            return subprocess.CompletedProcess(argv, 0, library.read())

    layout.code.mkdir(parents=True)
    layout.run.mkdir()
    monkeypatch.setattr(confined, "run", run)
    monkeypatch.setattr(processor, "flags", lambda: {"avx", "avx2", "fma", "f16c"})
    return questions


def users(layout, answer, version="1"):
    prefix = layout.programs / "it"
    (prefix / "lib").mkdir(parents=True)
    (prefix / "lib/libggml.so.0").write_text(answer)
    found = Artefacts(str(prefix / "bin/llama-server"), [str(prefix)], version)
    kinds = ({}, {"name": "side", "role": "llm_side", "part_of": "llm"}, {"name": "rank", "role": "rerank"})
    return [(server(inference=Inference("llm", {}), **kind), found) for kind in kinds]


def test_a_shared_slow_build_is_named_once_and_asked_once(layout, asked):
    services = users(layout, '["SSE3"]')
    problem = "The llama-server of llm, side, rank is a slow build: it does not use this processor's AVX, AVX2."
    cure = "Set llm_source: build, rerank_source: build, and run the playbook."
    assert list(slow_builds.find(services, layout, remember=False)) == [(problem, cure)]
    assert list(layout.run.iterdir()) == []
    for _run in range(3):
        assert list(slow_builds.find(services, layout, remember=True)) == [(problem, cure)]
    assert len(asked) == 2


@pytest.mark.parametrize("answer", ['["AVX", "AVX2"]', "Segmentation fault", "{}"])
def test_one_that_is_fast_or_does_not_say_is_not_named(layout, asked, answer):
    assert list(slow_builds.find(users(layout, answer), layout, remember=True)) == []
    assert len(asked) == 1


def test_the_cure_of_a_build_that_stepped_down_says_why(layout, asked):
    services = users(layout, '["AVX"]')
    (layout.programs / "it/built.json").write_text(json.dumps({"step": "AVX", "failures": {"AVX2": "it died"}}))
    ((problem, cure),) = slow_builds.find(services, layout, remember=True)
    assert problem.endswith("processor's AVX2.")
    assert "(AVX2: it died)" in cure
    assert f"delete {layout.programs / 'it'}," in cure


def test_the_users_own_program_is_theirs_to_compile(layout, asked):
    ((_problem, cure),) = slow_builds.find(users(layout, "[]", "supplied"), layout, remember=True)
    assert cure == "Compile it with GGML_NATIVE=ON, or do without llm_binary, rerank_binary."
