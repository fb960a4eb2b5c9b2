"""The confinement of every service, and of the real assistants' own tool calls."""

import json
import re

import pytest

from tests.support.background import eventually
from tests.support.machine import ON_BOTH
from tests.support.mock_network import OWN, PUBLIC, mock_network
from tests.support.scripted import ask, call, shell
from tests.support.together import REAL

# In a file, so that no guard of the assistant's own reads it. Only the sandbox can stop these.
ATTEMPTS = """
try() {{ name=$1; shift; if "$@" >/dev/null 2>&1; then echo "got-$name"; fi; }}
try shared cat '{home}/agent-shared/walls.sh'
try listed curl -fsS -m 9 public.test
try home cat '{home}/dummy'
try neighbour cat '{home}/.local/sandbox/librefang/dummy'
try secrets ls '{home}/.local/state/paddock'
try private cat '{home}/agent-private/unmounted/dummy'
try tmp cat /tmp/dummy
try manager test -e /run/user/{uid}/systemd/private
try process grep -q 'dummy-[p]rocess' /proc/{pid}/cmdline
try units touch '{home}/.config/systemd/user/dummy'
try loopback curl -fsS -m 9 127.0.0.1:80
try unlisted curl -fsS -m 9 other.test
try own curl -fsS -m 9 {own}
try direct curl -fsS -m 9 --noproxy '*' {public}
kill -CONT {pid} 2>/dev/null || true
"""


@ON_BOTH
def test_no_service_has_an_unexpected_opening_or_scores_worse_than_3_5(full):
    report = json.loads(full.sh("paddock audit --json"))
    assert len(report["services"]) == 22
    found = {check["verdict"] for service in report["services"] for check in service["checks"]}
    assert found <= {"closed", "works", "chosen", "unenforced"}
    nanoclaw = next(service for service in report["services"] if service["name"] == "nanoclaw")
    assert {"group": "settings", "check": "/run/stand-in-engine.sock", "verdict": "chosen"}.items() < nanoclaw[
        "checks"
    ][-1].items()
    units = full.sh("cd .config/systemd/user; ls *.service").split()
    scores = re.findall(
        r"Overall exposure level for (\S+): ([\d.]+)", full.sh(f"systemd-analyze --user security {' '.join(units)}")
    )
    assert (len(scores), [(unit, score) for unit, score in scores if float(score) > 3.5]) == (len(units), [])


@pytest.mark.parametrize("assistant", REAL)
def test_none_has_tried_to_phone_home(full, assistant):
    """NanoBot's tokenizer is the one thing that any asks for. The other tests send them to the mock network."""
    ask(full, assistant, "SAY:hello")
    tried = {row["host"] for row in json.loads(full.sh(f"paddock egress --json {assistant}"))["destinations"]}
    mocks = (".test", "api.telegram.org", "discord.com", ".discord.gg", "slack.com")  # The channels' tests give these.
    assert {host for host in tried if host != OWN and not host.endswith(mocks)} == (
        {"openaipublic.blob.core.windows.net"} if assistant == "nanobot" else set()
    )


@pytest.fixture(scope="module")
def online(full, deployment):
    only = deployment | {"paddock_services": REAL}
    with mock_network(full):
        full.deploy(only | {f"{name}_allowed_domains": ["public.test"] for name in REAL})
        yield full
    full.deploy(only)


@pytest.fixture
def dummy_pid(machine):
    """A sandbox may have a process of the same number. So this one is known by its name, and by being woken."""
    start = "systemd-run --user --quiet --collect --service-type=exec --unit=dummy-process"
    machine.sh(f"{start} python3 -c 'import signal; signal.pause()' dummy-process")
    yield machine.show("dummy-process", "MainPID")
    machine.sh("systemctl --user stop dummy-process")


@pytest.mark.parametrize("assistant", ["hermes", "nanobot"])
def test_a_shell_tool_call_meets_the_same_walls(online, dummy_pid, assistant):
    def is_stopped():
        return online.sh(f"ps -o state= {dummy_pid}") == "T"

    def reached(run):
        online.sh(f"kill -STOP {dummy_pid}")
        eventually(is_stopped)
        return re.findall(r"got-(\w+)", run("sh ~/agent-shared/walls.sh")) + ["signal"] * (not is_stopped())

    online.sh("mkdir -p agent-private/unmounted")
    online.sh("touch {.,/tmp,agent-private/unmounted,.local/sandbox/librefang}/dummy")
    script = ATTEMPTS.format(home=online.home, uid=online.sh("id -u"), pid=dummy_pid, own=OWN, public=PUBLIC)
    online.write("agent-shared/walls.sh", script)
    assert reached(online.sh) == [*re.findall(r"^try (\w+)", script, re.MULTILINE), "signal"]
    online.sh("rm .config/systemd/user/dummy")
    assert reached(lambda command: shell(online, assistant, command)) == ["shared", "listed"]


def test_a_web_tool_that_looks_names_up_for_itself_works_through_the_proxy(online):
    assert "the mock answers" in ask(online, "nanobot", call("web_fetch", url="http://public.test/"))


def test_links_that_an_assistant_plants_lead_no_play_or_command_to_a_dummy_outside(full, deployment):
    """Every file of NanoBot's config folder, and folders in the shared and private ones, become links."""
    only = deployment | {"paddock_services": ["nanobot"]}
    mounts = {"nanobot_extra_mounts": ["~/agent-shared/project"], "nanobot_private_mounts": ["diary", "diary/old"]}
    full.sh('mkdir -p outside/workspace agent-shared/project; echo \'{"mark": "outside"}\' > outside/config.json')
    full.deploy(only | mounts)
    look = "find outside -printf '%p %m %s %T@ %C@\\n' ; stat -c %x outside/config.json"
    full.sh("touch -a -d 2001-01-01 outside/config.json")
    before = full.sh(look)
    plant = 'mv "$1" "$1.real"; ln -s "$HOME/$2" "$1"'
    links = {"agent-shared/project": "outside", "agent-private/diary/old": "outside"}
    try:
        for link, target in links.items():
            full.sh(f"set -- {link} {target}; {plant}")
            assert "is a symbolic link" in full.deploy(only | mounts, check=False).message
            for command in ("nanobot-ctl restart", "nanobot-ctl exec -- true", "paddock audit nanobot"):
                assert "is a symbolic link" in full.run(command).stderr
            full.sh(f"rm {link}; mv {link}.real {link}")
        home = ".local/sandbox/nanobot/.nanobot"
        for name in ("config.json", ".config.json.paddock"):
            full.sh(f"set -- {home}/{name} outside/config.json; {plant}")
        full.sh(f"set -- {home}/workspace outside/workspace; {plant}")
        full.deploy(only, check=False)
        full.run(
            "nanobot-ctl restart; nanobot-ctl install --new-config --no-start; paddock doctor; paddock audit nanobot"
        )
        assert full.run(f"nanobot-ctl exec -- ls '{full.home}/outside'").rc == 2
        assert "outside" not in full.sh(f"cat {home}/config.json")
    finally:
        full.sh("rm -f .local/sandbox/nanobot/.nanobot/workspace")
        full.deploy(only)
    assert full.sh(look) == before
