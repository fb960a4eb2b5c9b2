"""The `paddock` command."""

import contextlib
import json

import pexpect
import pytest

from tests.support.background import eventually
from tests.support.machine import UNITS


def failing(machine):
    done = machine.run("paddock doctor --json")
    found = {check["check"]: check["problems"] for check in json.loads(done.stdout)["checks"] if not check["ok"]}
    assert done.rc == bool(found)
    return found


@contextlib.contextmanager
def broken(machine, damage, repair):
    machine.as_root(damage)
    try:
        yield
    finally:
        machine.as_root(repair)


def test_status_has_every_service(machine):
    rows = {row["name"]: row for row in json.loads(machine.sh("paddock status --json"))["services"]}
    assert {row["unit"] for row in rows.values()} == {f"{unit}.service" for unit in UNITS}
    model = rows["local-llm-ggml"]
    assert (model["health"], model["version"], model["ports"]) == ("healthy", "9222", [50080])
    assert model["memory_bytes"] > 10**8
    assert model["uptime_seconds"] >= 0
    assert len(machine.sh("paddock status").splitlines()) == 1 + len(UNITS)


def test_status_sees_a_service_that_runs_and_does_not_answer(machine):
    with broken(machine, "pkill -STOP whisper-server", "pkill -CONT whisper-server"):
        done = machine.run("paddock status --json")
    sick = [(row["name"], row["state"]) for row in json.loads(done.stdout)["services"] if row["health"] != "healthy"]
    assert (done.rc, sick) == (1, [("local-speech-to-text", "running")])


@pytest.mark.parametrize(("prefix", "coloured"), [("", True), ("NO_COLOR=1", False)])
def test_colour_is_for_terminals(machine, prefix, coloured):
    assert ("\033[32m" in machine.terminal(f"{prefix} paddock status").read()) == coloured
    assert "\033" not in machine.sh(f"{prefix} paddock status")


def test_ports_is_the_registry(machine):
    rows = json.loads(machine.sh("paddock ports --json"))["ports"]
    assert {f"{row['address']}:{row['port']}" for row in rows if row["state"] == "listening"} == machine.listeners()
    assert "nanobot_api_port" in machine.sh("paddock ports")


def test_ask(machine):
    assert (
        "Paris"
        in json.loads(machine.sh("echo 'What is the capital of France?' | paddock ask --json hermes -"))["answer"]
    )
    for words, expected in (("nanbot hi", "Did you mean nanobot?"), ("local_llm hi", "is not an assistant")):
        done = machine.run(f"paddock ask {words}")
        assert (done.rc, expected in done.stderr) == (1, True)


def test_doctor_finds_nothing_on_a_sound_host(machine):
    assert failing(machine) == {}


@pytest.mark.parametrize(
    ("check", "damage", "repair", "cure"),
    [
        ("lingering", "rm /var/lib/systemd/linger/ai", "touch /var/lib/systemd/linger/ai", "enable-linger ai"),
        ("groups", "gpasswd -a ai video", "gpasswd -d ai video", "Reboot"),
        (
            "programs and models",
            "cd /srv/small-models; mv chat.gguf x",
            "cd /srv/small-models; mv x chat.gguf",
            "Put it back",
        ),
        (
            "disk",
            "mount -t tmpfs -o size=9m low /data/public/machine-learning",
            "umount /data/public/machine-learning",
            "Free 1 GB",
        ),
    ],
)
def test_doctor_prints_the_cure(machine, check, damage, repair, cure):
    with broken(machine, damage, repair):
        found = failing(machine)
    assert list(found) == [check] + ["programs and models"] * (check == "disk")  # The small disk hides the voice.
    assert cure in found[check][0]["cure"]


def test_doctor_finds_that_user_namespaces_are_off(machine):
    """They are switched off in a namespace of the test's own, which leaves the machine's setting alone."""
    off = "mount -t proc proc /proc && echo 0 > /proc/sys/user/max_user_namespaces"
    doctor = "setpriv --ambient-caps=-all --inh-caps=-all ~/.local/bin/paddock doctor"
    said = machine.run(f"unshare --map-current-user --keep-caps --mount --pid --fork sh -c '{off} && {doctor}'").stdout
    assert "FAIL user namespaces" in said
    assert "sudo sysctl user.max_user_namespaces=" in said


def test_doctor_finds_a_taken_port_and_a_crash_loop(probed):
    probed.probe()
    probed.sh("probe-ctl stop")
    with probed.foreign_server(7001):
        assert "probe_port" in failing(probed)["ports"][0]["cure"]
        assert "another program already listens" in probed.run("probe-ctl start").stderr
    probed.sh("echo PROBE_CRASH=1 > .config/systemd/user/probe.env; systemctl --user start probe")
    eventually(lambda: "crash loop" in str(failing(probed).get("services")))


def test_sandbox_has_its_own_home_and_only_what_is_asked_for(machine):
    machine.sh("paddock sandbox --name coder -- sh -c 'echo mine > ~/note'")
    assert machine.sh("cat .local/sandbox/sandbox-coder/note") == "mine"
    assert machine.sh("paddock sandbox -- ls") == ""
    assert machine.sh('paddock sandbox -- ls -A "$HOME"') == ".local"
    assert machine.run("paddock sandbox -- curl -s 127.0.0.1:50080/health").rc == 7
    assert "local-chat" in machine.sh("paddock sandbox --grant chat -- sh -c 'curl -fsS $OPENAI_BASE_URL/models'")
    assert machine.sh("K=v paddock sandbox --env K --env L=w -- printenv K L") == "v\nw"
    nested = "bwrap --unshare-user --ro-bind / / true"
    assert [machine.run(f"paddock sandbox --profile {p} -- {nested}").rc for p in ("relaxed", "strict")] == [0, 1]
    assert "Did you mean chat?" in machine.run("paddock sandbox --grant chta -- true").stderr
    machine.sh("paddock purge --yes sandbox-coder; test ! -e .local/sandbox/sandbox-coder")


def test_sandbox_runs_the_users_own_tool_in_their_project(machine):
    machine.sh("mkdir -p work; printf '#!/bin/sh\\necho $1 > made' > .local/bin/tool; chmod +x .local/bin/tool")
    assert "Read-only file system" in machine.run("cd work; paddock sandbox --mount . -- tool first").stderr
    machine.sh("cd work; paddock sandbox --mount .:rw -- tool second")
    assert machine.sh("cat work/made") == "second"


@pytest.mark.parametrize("command", ["paddock", "paddock sandbox", "paddock ask", "nanobot-ctl", "nanobot-ctl install"])
def test_help_has_examples(machine, command):
    assert f"examples:\n  {command}" in machine.sh(f"{command} --help")


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        ("bash --norc", 'for f in ~/.local/share/bash-completion/completions/*; do . "$f"; done'),
        ("zsh -f", "fpath+=(~/.local/share/zsh/site-functions); autoload -U compinit; compinit -u -D"),
        ("zsh -f", "autoload -U compinit; compinit -u -D; source <(paddock completion zsh)"),
    ],
)
def test_completion(machine, shell, setup):
    machine.as_root("command -v zsh || apt-get install -y --no-install-recommends zsh")
    session = machine.terminal(shell)
    session.sendline(f"{setup}; echo set''up")
    session.expect("setup")
    for typed, completed in (("paddock ask nano", "bot"), ("nanobot-ctl install --new", "-config")):
        session.send(f"{typed}\t")
        session.expect_exact(completed)
        session.sendcontrol("u")
    session.sendline("exit")
    session.expect(pexpect.EOF)
