"""The env file, the overrides, private mounts and `edit`."""

import json

import pexpect
import pytest

from tests.support.background import eventually

ENV_FILE = ".config/systemd/user/probe.env"
OVERRIDES = ".config/paddock/nanobot.toml"
# Like ed: it needs a terminal, and takes an option. It puts what is typed in place of the chosen file's text.
EDITOR = (
    '#!/bin/sh\nwhich=$1; shift; test -t 0 || exit 9; eval "file=\\$$which"; cat "$file"; echo ready; cat > "$file"\n'
)


@pytest.fixture
def host(with_probe):
    yield with_probe
    with_probe.sh(f": > {ENV_FILE}; rm -rf .local/state/paddock/services/*/drafts; probe-ctl start")


def mounted(host):
    eventually(lambda: host.status("127.0.0.1:7001") == 200)
    return host.inside("ls ~/agent-private/").stdout.splitlines()


def edit(host, command, file_number, text):
    """Return the exit status, what the editor was shown, and what the command then said."""
    host.write("editor", EDITOR)
    session = host.terminal(f"""EDITOR=false VISUAL='sh "$HOME/editor" {file_number}' {command} edit""")
    session.expect("ready")
    shown = session.before
    session.send(text)
    session.sendeof()
    session.expect(pexpect.EOF)
    return session.wait(), shown, session.before


@pytest.mark.parametrize("command", ["probe-ctl restart", "probe-ctl start", "systemctl --user restart probe"])
def test_mounts_follow_the_env_file(host, command):
    host.sh("rm -rf agent-private/health")
    host.write(ENV_FILE, """AGENT_PRIVATE_MOUNTS="health 'old 100% letters':ro"\n""")
    host.sh(command)
    assert mounted(host) == ["diary", "health", "old 100% letters"]
    assert "agent-private/health" in host.show("probe", "BindPaths")
    host.inside("cd ~/agent-private; touch health/a old*/a")
    assert host.sh("cd agent-private; find health old\\ 100* -name a") == "health/a"
    host.write(ENV_FILE, "")
    host.sh(command)
    assert mounted(host) == ["diary"]
    assert "health" not in host.show("probe", "BindPaths")


def test_exec_follows_the_env_file_at_once(host):
    for names, expected in (("taxes", "diary\ntaxes"), ("vault", "diary\nvault"), ("", "diary")):
        host.write(ENV_FILE, f"AGENT_PRIVATE_MOUNTS={names}\n")
        assert host.sh("probe-ctl exec -- ls agent-private/") == expected
        assert host.sh("echo 'ls agent-private/' | probe-ctl shell") == expected


@pytest.mark.parametrize("command", ["probe-ctl exec -- true", "probe-ctl start", "systemctl --user restart probe"])
def test_a_deleted_folder_is_made_again(host, command):
    host.sh(f"probe-ctl exec -- true; rm -r agent-private/diary; {command}; test -d agent-private/diary")
    host.sh("probe-ctl start")
    host.inside("touch ~/agent-private/diary/live")
    host.sh("rm agent-private/diary/live")


def test_a_folder_that_became_a_link_is_never_mounted(host):
    host.write(ENV_FILE, "AGENT_PRIVATE_MOUNTS=swapped\n")
    host.sh("probe-ctl exec -- true; mv agent-private/swapped moved-out; ln -s ~/moved-out agent-private/swapped")
    for command in ("probe-ctl exec -- true", "probe-ctl restart"):
        assert "line 1: AGENT_PRIVATE_MOUNTS" in host.run(command).stderr
    assert mounted(host) == ["diary"]
    assert host.run("systemctl --user restart probe").rc
    assert host.show("probe", "MainPID") == "0"


def test_extra_mounts_are_read_only_unless_marked(host):
    host.sh("mkdir -p project /tmp/scratch")
    host.probe(private_mounts=["diary"], extra_mounts="~/project /tmp/scratch:rw")
    host.inside(f"touch '{host.home}/project/a' /tmp/scratch/a")
    assert host.sh("find project /tmp/scratch -type f") == "/tmp/scratch/a"


def test_an_env_file_as_people_save_it(host):
    host.write(ENV_FILE, '\ufeff# Mine\r\n\r\nexport A = one # note\r\nB="two words"\r\nC=C:\\new\r\n')
    host.sh("probe-ctl restart")
    environment = host.received()[0]
    assert [environment[name] for name in (b"A", b"B", b"C")] == [b"one", b"two words", b"C:\\new"]


def test_a_bad_env_file_is_named_by_line_and_the_service_runs_on(host):
    before = host.pids(["probe"])
    host.write(ENV_FILE, "A=1\n\nnot a setting\n")
    for command in ("start", "restart", "exec -- true", "install"):
        done = host.run(f"probe-ctl {command}")
        assert (done.rc, "probe.env, line 3" in done.stderr) == (1, True)
    assert host.pids(["probe"]) == before


def test_edit_applies_a_good_edit(host):
    assert edit(host, "probe-ctl", 1, "COLOUR=green\n")[0] == 0
    assert host.received()[0][b"COLOUR"] == b"green"
    assert host.sh(f"cat {ENV_FILE}") == "COLOUR=green"


def test_edit_keeps_a_bad_edit_and_leaves_the_service_alone(host):
    before = host.pids(["probe"])
    status, _, said = edit(host, "probe-ctl", 1, 'A=1\nB="hours of work\n')
    assert (status, "line 2" in said) == (1, True)
    assert host.pids(["probe"]) == before
    status, shown, _ = edit(host, "probe-ctl", 1, 'B="hours of work"\n')
    assert (status, "hours of work" in shown) == (0, True)
    assert host.received()[0][b"B"] == b"hours of work"


def test_edit_goes_back_when_the_service_does_not_come_up(host):
    status, _, said = edit(host, "probe-ctl", 1, "PROBE_CRASH=gusto\n")
    assert (status, "crashing, with gusto" in said) == (1, True)
    assert b"PROBE_CRASH" not in host.received()[0]
    assert "gusto" in edit(host, "probe-ctl", 1, "\n")[1]


def test_edit_has_the_program_check_the_overrides(host):
    before = host.pids()
    for text in ("# Mine\nagents.defaults.maxTokens = \n", '# Mine\nagents.defaults.maxTokens = "many"\n'):
        status, _, said = edit(host, "nanobot-ctl", 2, text)
        assert (status, "line 2" in said) == (1, True), said
    assert host.pids() == before
    assert edit(host, "nanobot-ctl", 2, "[agents.defaults]\ntemperature = 0.01\n")[0] == 0
    config = json.loads(host.sh("cat .local/sandbox/nanobot/.nanobot/config.json"))
    assert config["agents"]["defaults"]["temperature"] == 0.01
    play = host.role("nanobot")
    assert (play.changed, "nanobot_config.agents.defaults.temperature" in play.output) == (0, True)
    host.sh(f": > {OVERRIDES}; nanobot-ctl restart")


def test_a_play_keeps_the_users_file_and_says_what_it_shadows(host):
    inventory = {"private_mounts": ["diary"], "env": {"COLOUR": "red"}, "secrets": {"KEY": "from-inventory"}}
    host.probe(**inventory)
    host.write(ENV_FILE, "COLOUR=green\nKEY=from-the-user\n")
    waiting = host.probe(**inventory)
    assert (waiting.changed, "not in force yet" in waiting.output) == (0, True)
    host.sh("probe-ctl restart")
    play = host.play_role("probe", "--diff", **inventory)
    assert play.changed == 0
    assert "probe_env.COLOUR, probe_secrets.KEY" in play.output
    assert "from-the-user" not in play.output
    assert host.received()[0][b"COLOUR"] == b"green"
