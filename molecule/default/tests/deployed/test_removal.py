"""Removing services keeps data. Only a purge that names one deletes it."""

import pexpect
import pytest

from tests.support import direct

UNINSTALL = "playbooks/uninstall.yml"


def test_absent_removes_the_service_and_keeps_its_data(probed):
    probed.probe(secrets={"KEY": "no-longer-needed"})
    probed.sh("echo precious > .local/sandbox/probe/keep; echo MINE=1 > .config/systemd/user/probe.env")
    others = probed.pids()
    assert [probed.probe(state="absent").changed for _ in range(2)] == [1, 0]
    assert probed.sh("find .config .local/bin -name 'probe*' ! -type d") == ".config/systemd/user/probe.env"
    assert probed.run("grep -r no-longer-needed .local/state /run/user/$(id -u)/paddock").rc == 1
    assert "127.0.0.1:7001" not in probed.listeners()
    assert probed.pids() == others
    probed.probe()
    assert probed.inside("cat ~/keep; echo $MINE").stdout == "precious\n1\n"


def test_a_service_that_another_needs_is_not_removed(machine):
    assert "hermes needs chat" in machine.role("local_llm", state="absent", check=False).message


def test_a_purge_deletes_only_what_it_names_and_follows_no_link(probed):
    probed.probe()
    probed.sh("mkdir -p outside; echo safe > outside/file; chmod 400 outside/file")
    probed.inside(f"ln -s '{probed.home}/outside' link; mkdir -p locked/in; chmod 0 locked")
    assert "Add --yes" in probed.run("paddock purge probe").stderr
    session = probed.terminal("paddock purge probe")
    session.expect("Type probe")
    session.sendline("no")
    session.expect(pexpect.EOF)
    assert probed.inside("test -L link").returncode == 0
    assert "no service called all" in direct.module(probed, "reconcile", {"user": "ai", "purge": ["all"]}).message
    probed.play({"paddock_purge": "probe"}, playbook=UNINSTALL)
    assert probed.sh("find .config .local/bin .local/state .local/sandbox -name 'probe*'") == ""
    assert probed.sh("stat -c %a outside/file; cat outside/file") == "400\nsafe"
    probed.sh("paddock status")


@pytest.mark.thorough
def test_the_uninstall_playbook_removes_everything_but_data(machine):
    token = machine.sh("nanobot-ctl exec -- sh -c 'echo precious > ~/kept; echo $NANOBOT_API_TOKEN'")
    assert [machine.play(playbook=UNINSTALL).changed for _ in range(2)] == [1, 0]
    assert machine.listeners() == set()
    assert machine.run("pgrep -u ai 'bwrap|haproxy|squid|systemd-socket'").rc == 1
    assert machine.sh("find .config/systemd -name '*.service' -o -name '*.socket'") == ""
    machine.play()
    assert machine.sh("nanobot-ctl exec -- sh -c 'cat ~/kept; echo $NANOBOT_API_TOKEN'") == f"precious\n{token}"
