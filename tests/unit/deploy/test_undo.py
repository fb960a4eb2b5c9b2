"""A change that fails puts back every file, every service and all data."""

import errno
import os

import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.description import Port
from plugins.module_utils.model.host import Backup, Host
from plugins.module_utils.model.runnable import ROUTER, SWITCHBOARD
from plugins.module_utils.state import history, snapshots, store
from plugins.plugin_utils import rolling
from tests.support.services import assistant, server
from tests.support.stand_in_host import standalone
from tests.support.stand_in_systemd import RefusedError

CRASH = {"CRASH": "crashing, with a reason"}
BACK = "Every service is back as it was before this run."


def failure(host, /, *services, **request):
    with pytest.raises(PaddockError) as caught:
        host.deploy(*services, **request)
    assert host.leftovers() == []
    return str(caught.value)


def active(host):
    return sorted(name for name, unit in host.systemd.units.items() if unit.state != "inactive")


def moved_server():
    return server(ports={"api": Port(7080, "llm_port", socket="/tmp/llm.sock")})


def test_a_change_that_fails_is_undone_and_explained(stack):
    before, units, pids = stack.contents(stack.layout.home), active(stack), stack.pids()
    message = failure(stack, standalone(port=7003, env=CRASH))
    assert "web did not come up" in message
    assert "crashing, with a reason" in message
    assert message.endswith(BACK)
    assert (stack.contents(stack.layout.home), active(stack), stack.restarted(pids)) == (before, units, ["web"])
    assert not stack.deploy(standalone())["changed"]


def test_the_log_of_a_failure_shows_no_secret(stack):
    assert "sesame" not in failure(stack, standalone(secrets={"CRASH": "sesame"}))


def test_what_had_already_changed_goes_back_too_and_providers_come_first(stack):
    before, units = stack.contents(stack.layout.home), active(stack)
    settings = Host(backup=Backup("/backups", "a password", schedule="daily"))
    assert failure(stack, moved_server(), assistant(env=CRASH), host=settings, remove=["web"]).endswith(BACK)
    assert (stack.contents(stack.layout.home), active(stack)) == (before, units)
    order = [event for event in stack.systemd.events if event.startswith(("start", "reload")) and ".service" in event]
    assert (order[-4], order[-1]) == (f"reload {SWITCHBOARD}.service", "start bot.service")
    assert not stack.deploy(server(), assistant(), standalone())["changed"]


def test_a_new_service_that_fails_is_taken_away_and_keeps_its_tokens(stack):
    units = active(stack)
    assert failure(stack, standalone("new", 7012, env=CRASH, tokens=["TOKEN"])).endswith(BACK)
    assert active(stack) == units
    assert [path.name for path in stack.layout.service_state("new").iterdir()] == [store.TOKENS]
    assert not stack.layout.launch("new").exists()
    token = stack.stored.environment("new", store.TOKENS)["TOKEN"]
    stack.deploy(standalone("new", 7012, tokens=["TOKEN"]))
    assert stack.process("new").environment["TOKEN"] == token


def test_a_service_that_was_stopped_is_stopped_again(stack):
    stack.deploy(standalone(state="stopped"))
    units = active(stack)
    assert failure(stack, standalone(env=CRASH)).endswith(BACK)
    assert active(stack) == units


def test_a_service_that_cannot_go_back_does_not_hold_up_the_others(stack):
    stack.deploy(assistant(name="aide", unit="aide", command="aide-ctl", ports={"api": Port(8901, "aide_port")}))
    files.write(stack.layout.env_file("aide"), b"CRASH=1\n")
    assert "failed too: aide did not come up" in failure(stack, moved_server())
    assert sorted(stack.pids()) == ["bot", "llm", ROUTER, SWITCHBOARD, "web"]
    assert stack.stored.runnable("bot").config["model"]["url"] == "http://127.0.0.1:50080/v1"
    assert not stack.deploy(server(), assistant())["changed"]


def test_a_version_that_damages_its_data_and_fails_is_rolled_back_byte_for_byte(stack):
    def damage(process):
        (process.home / "memory").write_text("ruined")
        (process.home / "link").unlink()
        process.home.chmod(0o500)
        return "the migration failed"

    stack.deploy(standalone(program=stack.program("1")))
    home, releases = stack.layout.data_home("web"), history.past("web", stack.stored)
    files.write(home / "deep/er/blob", os.urandom(100))
    files.write(home / "memory", b"diary", 0o640)
    os.link(home / "memory", home / "twin")
    (home / "link").symlink_to("/etc/passwd")
    os.mkfifo(home / "pipe")
    before = stack.contents(home)
    message = failure(stack, standalone(program=stack.program("2", damage)))
    assert "the migration failed" in message
    assert (stack.contents(home), stack.process("web").version) == (before, "1")
    assert (home / "memory").samefile(home / "twin")
    (failed,) = (path for path in snapshots.listing(home) if path.suffix == ".failed")
    assert (str(failed) in message, (failed / "memory").read_text()) == (True, "ruined")
    assert history.past("web", stack.stored) == releases


def test_data_is_copied_only_while_nothing_of_its_service_runs(stack):
    files.write(stack.layout.units / "web-exec-1.service", b"[Service]\n")
    stack.systemd.systemctl(["start", "web-exec-1.service"])
    seen = []
    stack.before["cp"] = lambda arguments: seen.append([name for name in active(stack) if name.startswith("web")])
    stack.deploy(standalone(program=stack.program("2")))
    assert seen == [[]]


def test_a_new_version_that_came_up_is_stopped_before_its_data_is_put_back(stack):
    with stack.steps.watched() as steps:
        failure(stack, server(program=stack.program("2")), assistant(env=CRASH))
    moved = next(at for at, step in enumerate(steps) if step.path.endswith(".failed"))
    orders = [step.path.split() for step in steps[:moved] if step.kind == "systemctl"]
    assert [words[1] for words in orders if "llm.service" in words and words[1] != "reset-failed"] == [
        "stop",
        "restart",
        "stop",
    ]


def test_a_snapshot_that_cannot_be_finished_is_cleared_and_the_service_comes_back(stack):
    def full(arguments):
        raise RefusedError("cp: No space left on device")

    stack.before["cp"] = full
    message = failure(stack, standalone(program=stack.program("2")))
    assert "could not be copied aside: cp: No space left" in message
    assert stack.process("web").version.startswith("python3")


@pytest.mark.parametrize("name", ["recovery", "journal", "managed.env"])
def test_a_full_disk_before_the_first_change_disturbs_nothing(stack, monkeypatch, name):
    def full(descriptor):
        if name in os.path.basename(os.readlink(f"/proc/self/fd/{descriptor}")):
            raise OSError(errno.ENOSPC, "No space left on device")

    before = stack.contents(stack.layout.home)
    monkeypatch.setattr(os, "fsync", full)
    assert failure(stack, standalone(env={"A": "1"})).endswith("Free some disk space.\nNothing was changed.")
    assert (stack.contents(stack.layout.home), stack.systemd.events) == (before, [])


def row(message):
    """What the rollout's table says of a host that failed with this message."""
    return rolling.table({"host": rolling.outcome({"__service_failure": message}, in_play=True, check=False)})[1]


def test_the_table_says_which_service_is_down_after_an_undo_that_failed(stack):
    files.write(stack.layout.env_file("web"), b"CRASH=1\n")
    assert "old files and data, with web down. Run paddock doctor" in row(failure(stack, standalone(port=7003)))


def test_the_table_says_that_a_host_is_half_way_back_and_the_timer_finishes_that(stack):
    def refuse(words):
        if "daemon-reload" in words:
            raise RefusedError("Refusing to reload, not enough space available on /run/systemd.")

    before, stack.before["systemctl"] = stack.contents(stack.layout.home), refuse
    with pytest.raises(PaddockError) as caught:
        stack.deploy(standalone(port=7003))
    assert "part old and part new. Cure the cause above" in row(str(caught.value))
    stack.before.clear()
    stack.systemd.systemctl(["start", "paddock-upkeep.service"])
    assert (stack.contents(stack.layout.home), stack.paddock("status")[0]) == (before, 0)


def test_a_start_has_as_long_for_its_audit_as_for_its_answer(stack):
    stack.deploy(standalone(start_timeout=700))
    assert stack.systemd.unit("web.service").values("TimeoutStartSec") == ["700"]
