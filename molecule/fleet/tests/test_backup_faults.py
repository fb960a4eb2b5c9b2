"""Backups on untidy machines, with the real restic: 0.18 on the desk, and 0.14 on gpu2."""

import contextlib
import json
import shlex
import subprocess

import pytest

from tests.support import fleet
from tests.support.background import eventually

PASSWORD = "a password of the test's"
RESTIC = f"RESTIC_PASSWORD={shlex.quote(PASSWORD)} restic -q -r /mnt/backups/repository"
HOME = ".local/sandbox/nanobot"


@contextlib.contextmanager
def disk(machine, folder, size="200m"):
    machine.as_root(f"mkdir -p {folder}; mount -t tmpfs -o size={size},uid=ai,mode=700 disk {folder}")
    try:
        yield
    finally:
        machine.root.run(f"umount --lazy {folder}; rm -r {folder}")


@pytest.fixture(scope="module", params=["desk", "gpu2"])
def machine(request):
    """A host that has backed up to a disk of its own."""
    host = fleet.host(request.param)
    variables = {"paddock_backup_repository": "/mnt/backups/repository", "paddock_backup_password": PASSWORD}
    with disk(host, "/mnt/backups"):
        _ = host.role("nanobot", **variables) if request.param == "desk" else host.play(variables)
        host.sh("echo then > agent-shared/note; paddock backup --init")
        yield host
    host.play()


ON_THE_DESK = pytest.mark.parametrize("machine", ["desk"], indirect=True)


def backups(machine):
    return json.loads(machine.sh("paddock backup --list --json"))["backups"]


def failure(machine, command):
    done = machine.run(command)
    assert done.rc == 1, done
    assert "paddock_backup_password" not in done.stderr
    return done.stdout + done.stderr


def locks(machine):
    return machine.sh("ls /mnt/backups/repository/locks").split()


def in_background(machine, script):
    return subprocess.Popen(machine.ssh("ai", f'PATH="$HOME/.local/bin:$PATH"; {script}'), stdin=subprocess.PIPE)


def test_a_sparse_file_stays_sparse_and_a_check_restores_it_too(machine):
    describe = "stat -c '%s %y %a' agent-shared/sparse; cksum agent-shared/sparse"
    machine.sh("truncate -s 100M agent-shared/sparse; echo end >> agent-shared/sparse; chmod 400 agent-shared/sparse")
    before = machine.sh(describe)
    machine.sh("paddock backup; rm -f agent-shared/sparse; paddock restore agent-shared")
    assert (machine.sh(describe), int(machine.sh("du -m agent-shared/sparse | cut -f1")) < 10) == (before, True)
    assert "restored for a trial" in machine.sh("paddock backup --check; rm -f agent-shared/sparse")


def test_a_file_of_another_account_makes_the_backup_partial(machine):
    machine.as_root("install -m 600 /etc/hostname ~ai/agent-shared/roots")
    said = failure(machine, "paddock backup; status=$?; rm -f agent-shared/roots; exit $status")
    latest = backups(machine)[-1]
    assert (latest["lacks"], latest["snapshot"] in said, "agent-shared/roots" in said) == (["agent-shared"], True, True)
    assert "lacks agent-shared" in failure(machine, "paddock restore agent-shared")


def test_a_stale_lock_of_ours_is_cleared_and_a_live_one_is_waited_for(machine):
    machine.sh("truncate -s 500G agent-shared/endless")
    with in_background(machine, "exec paddock backup"):
        (ours,) = eventually(lambda: [lock for lock in locks(machine) if "tmp" not in lock])
        machine.sh("kill -KILL $(pgrep -f '[c]li.paddock backup'); rm agent-shared/endless")
    count = len(backups(machine))
    with in_background(machine, f"{RESTIC} backup --host other --stdin") as other:
        (theirs,) = eventually(lambda: {lock for lock in locks(machine) if "tmp" not in lock} - {ours})
        waiting = in_background(machine, "paddock backup > backup.out")
        eventually(lambda: len(backups(machine)) > count and locks(machine) == [theirs])
        assert waiting.poll() is None
        other.communicate(b"some data")
    assert (waiting.wait(), other.returncode, locks(machine)) == (0, 0, [])
    assert "not cleared" not in machine.sh("cat backup.out")


@ON_THE_DESK
def test_a_full_disk_and_a_missing_one_are_named(machine):
    machine.sh("head -c 20M /dev/urandom > agent-shared/large; truncate -s 0 /mnt/backups/filler")
    machine.sh("fallocate -l $(($(df -k --output=avail /mnt/backups | tail -1) - 1024))K /mnt/backups/filler")
    try:
        assert "A disk is full" in failure(machine, "paddock backup")
        assert "A disk is full" in machine.run("paddock doctor").stdout
    finally:
        machine.sh("rm /mnt/backups/filler agent-shared/large")
    machine.sh("mv /mnt/backups/repository /mnt/backups/away")
    assert "paddock backup --init" in failure(machine, "paddock backup")
    machine.sh("mv -T /mnt/backups/away /mnt/backups/repository; paddock backup; paddock doctor")


@ON_THE_DESK
def test_a_half_edited_env_file_is_not_put_into_force(machine):
    env, before = ".config/systemd/user/nanobot.env", machine.show("nanobot", "MainPID")
    machine.sh(f"cp {env} env.whole; echo 'HALF=\"edi' >> {env}")
    try:
        assert "saved as it is" in machine.sh("paddock backup; nanobot-ctl status")
    finally:
        machine.sh(f"mv env.whole {env}")
    assert machine.show("nanobot", "MainPID") not in (before, "0")


@ON_THE_DESK
def test_a_data_home_on_a_disk_that_is_unmounted_is_named(machine):
    machine.sh("nanobot-ctl stop")
    try:
        with disk(machine, "/mnt/data"):
            machine.sh(f"mv {HOME} home.away; mkdir /mnt/data/nanobot; ln -s /mnt/data/nanobot {HOME}")
        assert f"{HOME} is a link to /mnt/data/nanobot" in failure(machine, "paddock backup")
        assert "lacks nanobot" in failure(machine, "paddock restore nanobot")
        assert "Left out" in machine.play(playbook="playbooks/backup.yml", check=False).message
    finally:
        machine.sh(f"rm {HOME}; mv home.away {HOME}; nanobot-ctl start")


@ON_THE_DESK
def test_a_terminal_that_is_closed_during_a_restore_leaves_no_copy(machine):
    staged = "find .paddock-kept .local/sandbox/.paddock-kept -maxdepth 2 -name '*.staged' -o -name '*.incoming'"
    machine.sh("paddock backup; echo now > agent-shared/note; mkdir -p .paddock-kept .local/sandbox/.paddock-kept")
    with in_background(machine, "flock .local/state/paddock/lock cat") as holder:  # The restore waits for this.
        terminal = machine.terminal("paddock restore agent-shared")
        eventually(lambda: machine.sh(staged))
        terminal.close(force=True)
        eventually(lambda: not machine.sh(staged), 20)
        holder.communicate()
    assert machine.sh("cat agent-shared/note") == "now"
