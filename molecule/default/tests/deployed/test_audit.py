"""The audit, against sandboxes that hold and against ones that are weakened behind its back."""

import contextlib
import json

import pytest

from tests.support import direct
from tests.support.machine import ON_DEBIAN_13, UNITS

CODE = ".local/share/paddock/code/current/paddock"
# Each stands for hardening that fails in silence. The unit's fence would hide most of them, so it goes too.
WEAKENING = """
_build = build
def build(*arguments):
    plan = _build(*arguments)
    for part in ("base", "tail"):
        plan[part] = [word for word in plan[part] if word not in {without!r}]
    plan["base"] += {more!r}
    plan["seccomp"] = b""
    return plan
"""
NO_FENCE = "\n_FENCE = _NO_DEVICES = []\n_BWRAP_FILTERS = _BWRAP_FILTERS[:1]\n"


def verdicts(machine, name="probe"):
    done = machine.run(f"paddock audit --json {name}")
    assert done.stdout, done.stderr
    (report,) = json.loads(done.stdout)["services"]
    assert done.rc == (not report["holds"])
    found = {}
    for check in report["checks"]:
        found.setdefault(check["verdict"], {})[check["check"]] = check["detail"]
    return found


@contextlib.contextmanager
def appended(machine, additions):
    for file, text in additions.items():
        machine.sh(f"cp -p {CODE}/{file} {CODE}/{file}.kept")
        machine.write(f"{CODE}/{file}", machine.sh(f"cat {CODE}/{file}") + "\n" + text)
    try:
        yield
    finally:
        machine.sh("; ".join(f"mv {CODE}/{file}.kept {CODE}/{file}" for file in additions))


@contextlib.contextmanager
def bwrap_replaced(machine, script):
    machine.as_root("mv /usr/bin/bwrap /usr/bin/bwrap.real")
    try:
        machine.write("/usr/bin/bwrap", f"#!/bin/bash\n{script}\n", "root")
        machine.as_root("chmod 755 /usr/bin/bwrap")
        yield
    finally:
        machine.as_root("mv /usr/bin/bwrap.real /usr/bin/bwrap")


@pytest.fixture(scope="module")
def host(machine):
    machine.probe(profile="strict", private_mounts=["diary:ro"], limits={"memory": "1 GB", "cpu": "none"})
    yield machine
    machine.sh("paddock purge --yes probe")


def test_every_check_is_closed_with_a_control_that_succeeds_and_nothing_is_left_behind(host):
    before = host.snapshot(), host.sh("ipcs -m")
    found = verdicts(host)
    assert found.keys() - {"unenforced"} == {"closed", "works", "chosen"}
    assert len(found["closed"]) >= 40
    assert found["chosen"] == {f"{host.home}/agent-private/diary": "read-only"}
    assert found["works"].keys() >= {"its home", "the shared folder", "chat"}
    assert (host.snapshot(), host.sh("ipcs -m")) == before
    assert host.as_root("find /home /tmp /var/tmp /dev/shm /run/user -name '.paddock-audit-*'") == ""
    assert host.run("pgrep -f '[.]paddock-audit-'").rc == 1


def test_limits_reach_the_unit_and_the_audit_says_that_a_container_cannot_enforce_them(host):
    limits = [host.show("probe", name) for name in ("MemoryMax", "TasksMax", "CPUQuotaPerSecUSec")]
    assert limits == [str(2**30), "1024", "infinity"]
    assert host.show("nanobot", "CPUQuotaPerSecUSec") != "infinity"
    controllers = host.sh(f"cat /sys/fs/cgroup{host.show('probe', 'ControlGroup')}/cgroup.controllers").split()
    expected = {
        name for name, controller in (("MemoryMax", "memory"), ("TasksMax", "pids")) if controller not in controllers
    }
    assert verdicts(host).get("unenforced", {}).keys() == expected


def test_the_playbook_audits_every_service(host):
    play = host.play(playbook="playbooks/verify.yml")
    assert play.changed == 0
    assert all(unit.removesuffix("-gateway") in play.output for unit in UNITS)


@pytest.mark.parametrize(
    ("more", "opened"),
    [
        (
            ["--ro-bind", "{home}", "{home}"],
            "the owner's home, other services' homes, env files, secrets and tokens, the user's overrides, "
            "private folders that are not mounted, the folder of data homes",
        ),
        (
            [word for path in ("/tmp", "/var/tmp", "/dev/shm", "/srv", "/mnt") for word in ("--ro-bind", path, path)],
            "the host's /tmp, the host's /var/tmp, the host's /dev/shm, the host's /srv, the host's /mnt",
        ),
        (
            ["--bind", "{home}", "{home}"],
            "writing to programs, writing to config, writing to units, writing to commands",
        ),
        (
            ["--bind", "/run/user", "/run/user", "--bind", "/run/dbus", "/run/dbus", "--dev-bind", "/dev", "/dev"],
            "the user manager, the session bus, the system bus, sockets in the runtime directory, the kernel keyring, "
            "typing into a terminal, devices, the sockets of other services",
        ),
        (
            ["--share-net", "--dir", "/run/paddock/grants/other"],
            "loopback ports, the host's own address, routes, abstract sockets, grants that were not given",
        ),
        (["--cap-add", "ALL"], "capabilities"),
    ],
    ids=["files", "system", "writes", "session", "network", "privileges"],
)
def test_a_weakened_sandbox_fails_and_the_opening_is_named(host, more, opened):
    patch = WEAKENING.format(without=[], more=[word.format(home=host.home) for word in more])
    with appended(host, {"sandbox/launch.py": patch, "render/units.py": NO_FENCE}):
        assert verdicts(host)["open"].keys() >= set(opened.split(", "))


def test_a_sandbox_that_shares_the_hosts_processes_and_is_not_strict_fails(host):
    without = ["--unshare-all", "--as-pid-1", "--disable-userns"]
    patch = WEAKENING.format(without=without, more=["--unshare-net", "--unshare-uts"])
    lax = "_all = confinement\nconfinement = lambda *a: [d for d in _all(*a) if d[0] != 'MemoryDenyWriteExecute']"
    with appended(host, {"sandbox/launch.py": patch, "render/units.py": NO_FENCE + lax}):
        opened = verdicts(host)["open"].keys()
        assert opened >= {"seeing processes", "signalling processes", "shared memory"}
        assert opened >= {"making namespaces", "write-execute memory"}
        assert "probe: open: seeing processes" in direct.module(host, "audit", {"user": "ai", "name": "probe"}).message


def test_a_grant_that_does_not_work_fails(host):
    socket = "/run/user/$(id -u)/paddock/grants/probe/chat/socket"
    host.sh(f"mv {socket} {socket}.away")
    try:
        assert verdicts(host)["broken"].keys() == {"chat"}
    finally:
        host.sh(f"mv {socket}.away {socket}")


def test_a_running_service_with_more_than_was_audited_fails(host):
    host.sh("echo AGENT_PRIVATE_MOUNTS=health > .config/systemd/user/probe.env; probe-ctl restart")
    host.sh(": > .config/systemd/user/probe.env")
    assert "agent-private/health, writable" in verdicts(host)["open"]["the running service is as audited"]
    host.sh("probe-ctl restart; paddock audit probe")


def test_a_drop_in_that_weakens_the_unit_keeps_the_program_from_starting(host):
    drop_in = ".config/systemd/user/probe.service.d/mine.conf"
    host.write(drop_in, "[Service]\nSystemCallFilter=\n")
    try:
        said = host.run("systemctl --user daemon-reload; probe-ctl restart").stderr
        assert "does not hold. Open: the unit is as audited (SystemCallFilter is wider)" in said
    finally:
        host.sh(f"rm {drop_in}; systemctl --user daemon-reload; probe-ctl restart")


def test_an_unchanged_sandbox_is_not_audited_again(host):
    audits = "journalctl --user | grep -c 'Started.*a command in the sandbox of probe'"
    before = host.sh(audits)
    host.sh("probe-ctl restart")
    assert host.sh(audits) == before
    verdicts(host)
    assert host.sh(audits) != before


def test_the_start_check_stops_a_deployment_before_the_program_has_run(host):
    host.sh("paddock purge --yes probe")
    leaky = '[[ $* == *"--hostname probe"* ]] && set -- "$1" --share-net "${@:2}"; exec "$0.real" "$@"'
    with bwrap_replaced(host, leaky):
        message = host.probe(check=False, env={"PROBE_CRASH": "it ran"}).message
    assert "probe is not started, because its sandbox does not hold. Open: abstract sockets, loopback ports" in message
    assert "it ran" not in message
    assert "back as it was" in message
    host.probe()


@ON_DEBIAN_13
def test_without_user_namespaces_nothing_starts_and_the_cure_is_given(host):
    """The real bwrap runs where they are switched off: in a namespace, which leaves the machine's setting alone."""
    off = "mount -t proc proc /proc && echo 0 > /proc/sys/user/max_user_namespaces"
    off += ' && exec setpriv --ambient-caps=-all --inh-caps=-all "$@"'
    inside = f"unshare --map-current-user --keep-caps --mount --pid --fork sh -c '{off}' sh"
    host.sh("probe-ctl stop")
    with bwrap_replaced(host, f'exec {inside} /usr/bin/bwrap.real "$@"'):
        for said in (host.probe(check=False).message, host.run("probe-ctl start").stderr):
            assert "for want of user namespaces: bwrap: Creating new namespace failed" in said
            assert "Cure: " in said
        assert host.status("127.0.0.1:7001") == 0
        host.sh("probe-ctl stop")
