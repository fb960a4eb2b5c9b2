"""Whichever state file is damaged, no command gives a traceback, doctor names it, and its cure works."""

import json

import pytest

from plugins.module_utils import files
from plugins.module_utils.adapters.router.ledger import Ledger
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.host import Host
from plugins.module_utils.model.network import Egress
from plugins.module_utils.model.usage import Usage
from plugins.module_utils.service import switchboard_control
from plugins.module_utils.system import certificates
from tests.support.backups import settings
from tests.support.services import assistant, server
from tests.support.stand_in_host import standalone

DAMAGE = {
    "cut": lambda raw: raw[: len(raw) // 2],
    "noise": lambda raw: b"\xff\0" * 40,
    "other JSON": lambda raw: b"[1]",
}
COMMANDS = ("status", "doctor", "ports", "history", "metrics", "backup", "restore --dry-run", "rollback --dry-run bot")
# Those that doctor does not name, since nothing is read from them.
UNREAD = ("format", "lock")


def site(host, **changes):
    """Do as site.yml does."""
    bot = assistant(network="allowlist", egress=Egress(["example.org"]), secrets={"KEY": "a secret"}, **changes)
    bot.environment = {"A": "a value of the role's"}
    return host.deploy(server(), bot, standalone(), host=settings(host), complete=True)


def findings(host, check):
    checks = json.loads(host.paddock("doctor", "--json")[1])["checks"]
    return [found for each in checks if each["check"] == check for found in each["problems"]]


def lost_files(host):
    return [found for found in findings(host, "programs and models") if "of web" in found["problem"]]


@pytest.fixture
def full(host, monkeypatch):
    monkeypatch.setattr(switchboard_control, "counters", lambda layout: [])
    site(host, env={"EARLIER": "1"})
    site(host)
    host.paddock("backup")
    files.write(host.layout.state / "checksums.json", files.as_json({"https://example.org/a": "0" * 64}))
    Ledger(host.layout.usage).add("bot", "m", Usage(1))
    return host


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_state_file(full, damage):
    state = full.layout.state
    paths = sorted(path for path in state.rglob("*") if path.is_file() and path.parent.name not in ("web", "llm"))
    assert len(paths) > 15
    for path in paths:
        whole = path.read_bytes()
        path.write_bytes(DAMAGE[damage](whole))
        found = findings(full, "state files")
        assert [f["problem"] for f in found] == [f"{path} is damaged."] * (path.name not in UNREAD), path
        for command in COMMANDS[:5]:
            full.paddock(*command.split())
        cure = "".join(f["cure"] for f in found)
        if "delete it" in cure.lower():
            path.unlink()
        _ = full.paddock("backup") if "paddock backup" in cure else site(full)
        assert (findings(full, "state files"), full.paddock("status")[0]) == ([], 0), path


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_file_that_lasts_until_the_next_boot(full, damage):
    full.systemd.systemctl(["start", "paddock-upkeep.service"])
    for path in (path for path in (full.layout.run / "paddock").rglob("*") if path.is_file()):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    full.systemd.systemctl(["start", "paddock-upkeep.service"])
    assert [command for command in COMMANDS if full.paddock(*command.split())[0] and command != "doctor"] == []
    site(full)


@pytest.mark.parametrize("damage", [*DAMAGE.values(), lambda raw: b""], ids=[*DAMAGE, "empty"])
@pytest.mark.parametrize("name", ["journal.json", "journal.done"])
def test_the_journal(full, name, damage):
    journal = full.layout.state / name
    with full.steps.watched(lambda step: step.kind in ("systemctl", "delete") and journal.exists()):
        site(full, env={"NEW": "1"})
    journal.write_bytes(damage(journal.read_bytes()))
    if name == "journal.json":
        with pytest.raises(PaddockError, match=f"{journal} is damaged.*Delete it, and run site.yml"):
            site(full)
        assert findings(full, "state files")[0]["problem"] == f"{journal} is damaged."
        journal.unlink()
    site(full, env={"NEW": "1"})
    assert (full.process("bot").environment["NEW"], full.leftovers()) == ("1", [])


def test_the_pools_authority(layout):
    files.write(layout.authority, b"-----BEGIN CERTIFICATE-----\nAAAA")
    with pytest.raises(PaddockError, match=r"authority\.pem is damaged\. Delete it"):
        certificates.read_authority(layout.authority)


def test_a_killed_manager_is_named_with_the_command_that_starts_it(stack):
    stack.systemd.killed = True
    with pytest.raises(PaddockError, match=r"manager of ai is not running.*sudo systemctl start user@1000\.service"):
        stack.deploy(standalone(env={"A": "1"}), host=Host())
    for command in ("status", "doctor"):
        status, said = stack.paddock(command)
        assert (status, "manager of ai is not running" in said, "Failed to connect" in said) == (1, True, False)


def test_a_program_that_has_lost_a_file_is_found_by_doctor_and_mended_by_a_run(stack):
    def service():
        return standalone(program=stack.program("1"))

    (stack.folder / "versions/libparts.so").write_text("parts")
    stack.deploy(service())
    (library,) = stack.layout.programs.glob("*/libparts.so")
    library.unlink()
    before = stack.pids()
    assert [str(library) in found["problem"] for found in lost_files(stack)] == [True]
    assert stack.deploy(service())["changed"]
    assert (library.read_text(), stack.restarted(before), lost_files(stack)) == (
        "parts",
        ["web"],
        [],
    )
    assert (list(stack.layout.programs.iterdir()), stack.deploy(service())["changed"]) == ([library.parent], False)


def test_a_program_of_an_earlier_release_is_listed_and_not_fetched_again(stack):
    (stack.folder / "versions/libparts.so").write_text("parts")
    stack.deploy(standalone(program=stack.program("1")))
    (mark,) = stack.layout.programs.glob("*/.paddock-complete")
    mark.write_text("")
    assert not stack.deploy(standalone(program=stack.program("1")))["changed"]
    mark.with_name("libparts.so").unlink()
    assert lost_files(stack)
