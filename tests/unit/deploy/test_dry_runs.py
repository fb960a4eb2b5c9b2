"""No dry run writes, even where taking the lock would undo a change that was cut short."""

import pytest

from plugins.module_utils import files
from plugins.module_utils.model.description import Supply
from plugins.module_utils.model.host import Backup, Host
from tests.support.services import assistant
from tests.support.stand_in_host import standalone

COMMANDS = {
    "rollback --dry-run web": "restart web",
    "restore --dry-run": "restart web",
    "purge web": "Add --yes to go ahead",
    "models prune": "No model is left unused",
}


@pytest.fixture
def cut_short(host):
    supply = Supply(str(host.folder / "models"))
    host.deploy(standalone(supply=supply), host=Host(backup=Backup(str(host.folder / "backups"), "a password")))
    files.write(host.layout.data_home("web") / "memory", b"diary")
    host.paddock("backup")
    host.deploy(standalone(program=host.program("2"), supply=supply))
    with host.steps.watched(lambda step: step.path.endswith("journal.done")):
        host.deploy(standalone("new", 7012, supply=supply))
    assert host.layout.journal.exists()
    host.systemd.events.clear()
    return host


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command(cut_short, command):
    before = cut_short.contents()
    with cut_short.steps.watched() as steps:
        assert COMMANDS[command] in cut_short.paddock(*command.split())[1]
    assert [step for step in steps if step.kind != "restic"] == []
    assert (cut_short.contents(), cut_short.systemd.events) == (before, [])


def test_check_mode(cut_short):
    changed = assistant(
        needs={}, config=None, program=cut_short.program("3"), private_mounts=["diary"], network="internet"
    )
    before = cut_short.contents()
    with cut_short.steps.watched() as steps:
        result = cut_short.deploy(changed, purge=["web"], check=True)
    assert {"start bot", "remove web"} <= set(result["steps"])
    assert "was cut short" in result["notes"][0]
    assert (steps, cut_short.contents(), cut_short.systemd.events) == ([], before, [])


def test_check_mode_on_an_empty_host(host):
    before = host.contents()
    assert "start web" in host.deploy(standalone(), check=True)["steps"]
    assert host.contents() == before
