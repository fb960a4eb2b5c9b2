"""Whatever a backup or a restore stops is started again as it was, however it ends. restic is a stand-in here."""

import os
import signal
import subprocess

import pytest

from tests.support.backups import read, settings, write
from tests.support.stand_in_systemd import RefusedError


def in_the_last_pass(host, action):
    host.before["restic"] = lambda words: "--tag=paddock" in words and words[0] == "backup" and action()


@pytest.mark.parametrize("edit", ['WORD="half', "WORD=edited"])
def test_a_backup_puts_no_edit_into_force_and_a_restart_does(used, edit):
    used.systemd.systemctl(["restart", "bot.service"])
    used.layout.env_file("bot").write_text(edit)
    before = used.pids()
    assert used.paddock("backup")[0] == 0
    assert ("bot" in used.restarted(before), used.process("bot").environment["WORD"]) == (True, "then")
    used.layout.env_file("bot").write_text("WORD=now")
    used.systemd.systemctl(["restart", "bot.service"])
    assert used.process("bot").environment["WORD"] == "now"


def test_a_backup_that_is_killed_at_any_step_puts_no_edit_into_force_either(used):
    used.paddock("backup")
    kills = used.steps.kill_at_each(lambda: used.paddock("backup"), lambda step: step.kind in ("systemctl", "restic"))
    for number, _ in enumerate(kills):
        used.layout.env_file("bot").write_text(f"WORD=edit{number}")
        used.systemd.systemctl(["start", "paddock-upkeep.service"])
        assert used.process("bot").environment.get("WORD") != f"edit{number}"
        used.systemd.systemctl(["restart", "bot.service"])
        assert used.process("bot").environment["WORD"] == f"edit{number}"


def test_a_last_pass_that_hangs_is_given_up_in_the_stated_time(used):
    def hang():
        assert (used.time_limit, used.process("bot")) == (45, None)
        raise subprocess.TimeoutExpired("restic", used.time_limit)

    used.deploy(host=settings(used, downtime_seconds=45))
    running = used.pids().keys()
    in_the_last_pass(used, hang)
    status, said = used.paddock("backup")
    assert (status, used.pids().keys(), used.leftovers()) == (1, running, [])
    assert "after 45 s" in said
    assert "paddock_backup_downtime_seconds" in said


def test_no_service_is_stopped_while_a_lock_is_waited_for(used):
    refusals, during = iter(range(3)), []

    def locked():
        if next(refusals, None) is not None:
            raise RefusedError("repository is already locked exclusively by PID 7 on nas")

    def note(words):
        during.extend([bool(used.process("bot"))] * (words[0] == "unlock"))
        return "--tag=paddock" in words and words[0] == "backup" and locked()

    used.before["restic"] = note
    assert (used.paddock("backup")[0], set(during)) == (0, {True})


def test_ctrl_z_cannot_leave_the_services_stopped(used):
    seen = []
    in_the_last_pass(used, lambda: seen.append(signal.getsignal(signal.SIGTSTP)))
    used.paddock("backup")
    assert seen == [signal.SIG_IGN]


@pytest.fixture(params=[signal.SIGHUP, signal.SIGTERM], ids=["SIGHUP", "SIGTERM"])
def number(request):
    """A signal, which fails the test where it would have ended the command on the spot."""
    before = signal.signal(request.param, lambda *arguments: pytest.fail("The signal was not handled"))
    yield request.param
    signal.signal(request.param, before)


def test_a_backup_that_gets_a_signal_starts_the_services_at_once(used, number):
    running = used.pids().keys()
    in_the_last_pass(used, lambda: os.kill(os.getpid(), number))
    assert (used.paddock("backup")[0], used.pids().keys(), used.leftovers()) == (128 + number, running, [])


@pytest.mark.parametrize(("program", "word"), [("restic", "--include=/paddock/data/web"), ("systemctl", "restart")])
def test_a_restore_that_gets_a_signal_is_undone_and_leaves_no_copy(used, number, program, word):
    used.paddock("backup")
    write(used, "now")
    running = used.pids().keys()
    used.before[program] = lambda words: word in words and os.kill(os.getpid(), number)
    assert (used.paddock("restore")[0], used.pids().keys(), used.leftovers()) == (128 + number, running, [])
    assert set(read(used).values()) == {"now"}


@pytest.mark.parametrize("sweeper", ["a run", "the timer"])
def test_the_copy_of_a_restore_that_is_killed_is_swept(used, sweeper):
    used.paddock("backup")
    with used.steps.watched(lambda step: "--include=/paddock/data/web" in step.path):
        used.paddock("restore")
    assert any(path.endswith(".staged") for path in used.leftovers())
    _ = used.deploy() if sweeper == "a run" else used.systemd.systemctl(["start", "paddock-upkeep.service"])
    assert used.leftovers() == []


def test_the_copy_that_an_earlier_release_left_is_swept(used):
    (used.layout.data_homes / ".paddock-kept/bot/20260101T000000.0123456789ab.incoming/paddock").mkdir(parents=True)
    used.deploy()
    assert used.leftovers() == []
