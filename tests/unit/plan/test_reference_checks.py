import re

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.assistant import Config
from plugins.module_utils.model.description import Need
from plugins.module_utils.model.inference import Build, Inference
from plugins.module_utils.model.sources import Model
from plugins.module_utils.plan import checks
from plugins.plugin_utils.roles import OWN
from tests.support.inventory import describe
from tests.support.services import assistant, server, wired

URL = {"$ref": "chat.url"}
SLIP = {"$reff": "chat.url"}
ROLES = sorted(role.name for role in OWN.iterdir() if role.name not in ("host", "service"))


def holding(value, **changes):
    return assistant(
        config=Config("config.json", {"key": value}), models={"model": Model("/m", "bot_model")}, **changes
    )


def check(*services):
    checks.check_services(services, from_roles=True)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (SLIP, "$reff is not an operator. Did you mean $ref?"),
        ({"$Ref": "home"}, "Did you mean $ref?"),
        ({"$iff": "chat", "a": 1}, "Did you mean $if?"),
        ({"$fi": "chat", "$then": 1}, "Did you mean $if?"),
        ({"$if": "chat", "a": 1, "$esle": 2}, "Did you mean $else?"),
        ({"$if": "chat", "$thrn": 1}, "Did you mean $then?"),
        ({"$if": "chat", "then": 1}, "Did you mean $then?"),
        ({"$secert": "TOKEN"}, "Did you mean $secret?"),
        ({"$then": 1}, "$then means nothing without $if"),
        ({"a": 1, "$else": 1}, "$else means nothing without $if"),
        ([{"$as": 1}], "$as means nothing without $each"),
        ({"$if": "chat", "$as": 1}, "$as means nothing without $each"),
        ({"$ref": "home", "defualt": 1}, "defualt means nothing beside $ref. Did you mean default?"),
        ({"$if": "chat", "$ref": "home", "defualt": 1}, "Did you mean default?"),
        ({"$join": ["a"], "wiht": ","}, "Did you mean with?"),
        ({"$secret": "TOKEN", "default": ""}, "default means nothing beside $secret. Remove it."),
        ({"$if": "chat", "$then": 1, "a": 2}, "a means nothing beside $if"),
        ([{"$each": "sockets", "$if": "chat"}], "$if means nothing beside $each"),
        ({"$each": "sockets"}, "$each works only as an item of a list"),
        ({"$if": "singal", "a": 1}, "singal is not a fact that this service can have. Did you mean signal?"),
        ({"$if": "signal.ulr", "a": 1}, "Did you mean signal.url?"),
        ({"$if": "chat.vision", "a": 1}, "chat.vision is not a fact"),
        ({"$if": "plan.context", "a": 1}, "plan.context is not a fact"),
        ({"$ref": "chat.contxt", "default": 1}, "Did you mean chat.context?"),
        ({"$ref": "speech.modle", "default": 1}, "Did you mean speech.model?"),
        ({"$ref": "models.modl", "default": ""}, "Did you mean models.model?"),
        ({"$ref": "item", "default": ""}, "item is not a fact"),
        ({"$if": "speech", "a": {"$ref": "hmoe"}}, "Did you mean home?"),
        ({"$if": "chat", "a": 1, "$else": SLIP}, "Did you mean $ref?"),
        ({"$ref": "home", "default": SLIP}, "Did you mean $ref?"),
        ([{"$each": "sockets", "$as": {"$ref": "itme"}}], "itme is not a fact"),
    ],
)
def test_a_slip_is_refused_with_its_role_and_cause(value, message):
    with pytest.raises(PaddockError, match=f"^The role bot: .*{re.escape(message)}"):
        check(server(), holding(value))


@pytest.mark.parametrize(
    "change",
    [
        {"processes": [[SLIP]]},
        {"commands": [[SLIP]]},
        {"setup": [[SLIP]]},
        {"adapters": [["tools", SLIP]]},
        {"environment": {"A": SLIP}},
        {"seeds": [{"path": "a", "content": SLIP}]},
        {"inference": Inference("bot", {"cuda": Build(processes=[[SLIP]])})},
    ],
    ids=lambda change: next(iter(change)),
)
def test_every_field_that_takes_references_is_checked(change):
    with pytest.raises(PaddockError, match=r"\$reff"):
        check(server(), assistant(**change))


@pytest.mark.parametrize(
    "value",
    [
        {"$if": "signal.url", "a": URL, "$else": {"$join": [URL, "/x"], "with": ""}},
        {"$if": "postgresql", "$then": {"$ref": "postgresql.port"}},
        {"$if": "search.index", "$then": 1},
        {"$ref": "models.mmproj", "default": {"$ref": "models.model2", "default": ""}},
        [{"$each": "mounts.rw", "$as": {"path": {"$ref": "item"}}}],
    ],
)
def test_a_fact_that_other_settings_or_another_host_would_give_passes(layout, value):
    service = holding(value, needs={"chat": Need("llm"), "search": Need("search", optional=True)})
    check(server(), service)
    assert "$" not in str(wired(service, layout)[0].config)


def test_a_programs_own_keys_and_the_users_text_stay_text(layout):
    own = dict.fromkeys(("$schema", "$id", "$defs", "$comment", "$in", "$env", "$include", "then"), "x")
    service = holding(own | {"$if": "chat", "if": "x"})
    service.config.overrides = {"mine": SLIP}
    check(server(), service)
    assert wired(service, layout)[0].config == {"key": own | {"if": "x"}, "mine": SLIP}


def test_a_stored_description_with_a_slip_still_runs_and_a_role_with_one_can_be_removed(layout):
    stored = holding({"$if": "singal", "$then": 1, "$else": 2})
    checks.check_services([server(), stored])
    assert wired(stored, layout)[0].config == {"key": 2}
    check(server(), holding(SLIP, state="absent"))


@pytest.mark.parametrize("variables", ["", "local_llm_side_model: auto\nironclaw_database: postgresql\n"])
def test_every_role_of_the_collection_passes_together_and_alone(tmp_path, variables):
    services = describe(tmp_path, f"nanoclaw_engine_socket: /run/docker.sock\n{variables}", ROLES)
    assert {service.role for service in services} >= set(ROLES)
    check(*services)
    for service in services:
        check(service)
