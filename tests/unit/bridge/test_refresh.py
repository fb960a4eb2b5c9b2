"""The quick way, on a stand-in host. The survey of what the host lacks is a stand-in too."""

import dataclasses

import pytest

from plugins.module_utils.bridge import needs, refresh
from plugins.module_utils.install import own_code
from plugins.module_utils.model.description import Supply
from plugins.module_utils.model.host import Host
from tests.support.stand_in_host import standalone


@pytest.fixture
def ask(host, monkeypatch):
    """The host has the folder /models, and no further package."""

    def lacking(user, models_dir, packages, inferences):
        return {"steps": packages + [models_dir] * (models_dir != "/models")}

    def run(service=None, fingerprint="1", **changes):
        request = refresh.RefreshRequest(own_code.version(), Supply().models_dir, Host(), ["web"], False, False, False)
        request.fingerprints, request.mentioned = {"web": fingerprint}, []
        request.described = {"web": [dataclasses.asdict(service)]} if service else {}
        return refresh.refresh(dataclasses.replace(request, **changes), host.layout)

    monkeypatch.setattr(needs, "lacking", lacking)
    host.deploy(standalone(supply=Supply("/models")), host=Host(keep_releases=9))
    return run


def test_it_asks_only_for_descriptions_that_it_does_not_have(ask):
    assert ask() == {"done": False, "wanted": ["web"]}
    assert ask(standalone(env={"A": "1"}))["steps"] == ["restart web"]
    assert ask()["steps"] == []
    assert ask(fingerprint="2") == {"done": False, "wanted": ["web"]}


def test_it_passes_on_what_is_mentioned(host, ask):
    assert (ask(standalone())["changed"], host.stored.host().keep_releases) == (False, 9)
    assert (ask(mentioned=["paddock_keep_releases"])["changed"], host.stored.host().keep_releases) == (True, 3)


@pytest.mark.parametrize("change", [{"version": "other"}, {"packages": ["jq"]}, {"mentioned": ["paddock_models_dir"]}])
def test_it_declines_if_the_host_lacks_something(host, ask, change):
    before = host.pids()
    assert (ask(standalone(env={"A": "1"}), **change), host.pids()) == ({"done": False}, before)


def test_it_declines_to_fetch(host, ask):
    assert ask(standalone(program=host.program("2"))) == {"done": False}


def test_check_mode_writes_nothing(host, ask):
    before = host.contents()
    assert (ask(standalone(env={"A": "1"}), check=True)["steps"], host.contents()) == (["restart web"], before)
