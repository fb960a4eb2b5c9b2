"""Removing a service keeps its data. Only a purge deletes that."""

import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from tests.support.services import assistant
from tests.support.stand_in_host import standalone


@pytest.fixture
def used(stack):
    files.write(stack.layout.data_home("bot") / "memory", b"diary")
    files.write(stack.layout.shared / "letter", b"shared")
    stack.deploy(assistant(program=stack.program("2"), secrets={"WORD": "sesame"}))
    return stack


def test_a_removed_service_leaves_its_data_and_tokens_and_no_secret(used):
    token = used.process("bot").environment["TOKEN"]
    assert "remove bot" in used.deploy(assistant(state="absent"))["steps"]
    assert (used.process("bot"), used.systemd.unit("bot-port-8900.socket").state) == (None, "inactive")
    assert [path.name for path in used.layout.units.rglob("bot*")] == ["bot.env"]
    assert [path for path, (_, content) in used.contents().items() if "sesame" in str(content)] == []
    assert list(used.layout.programs.iterdir()) == []
    used.deploy(assistant())
    process = used.process("bot")
    assert (process.environment["TOKEN"], (process.home / "memory").read_text()) == (token, "diary")


def test_a_purge_deletes_all_that_is_the_services_own_and_follows_no_link(used):
    (used.layout.data_home("bot") / "link").symlink_to(used.layout.shared)
    pids = used.pids()
    assert used.paddock("purge", "--yes", "bot") == (0, "bot and its data are gone.\n")
    assert [path for path in used.contents(used.layout.home) if "bot" in path] == []
    assert (used.layout.shared / "letter").read_text() == "shared"
    assert used.pids() == {name: pid for name, pid in pids.items() if name != "bot"}


def test_a_purge_in_a_run_that_fails_deletes_nothing(used):
    with pytest.raises(PaddockError, match="back as it was"):
        used.deploy(standalone(env={"CRASH": "1"}), purge=["bot"])
    assert (used.process("bot").home / "memory").read_text() == "diary"


def test_removing_everything_leaves_no_unit(used):
    used.deploy(remove=["all"])
    assert {unit.state for unit in used.systemd.units.values()} == {"inactive"}
    assert {path.suffix for path in used.layout.units.rglob("*") if not path.is_dir()} == {".env"}
