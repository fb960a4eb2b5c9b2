"""Every `<name>-ctl` command but edit, judged by its effect."""

import json
import shlex

import pexpect
import pytest

from tests.support.background import eventually

ENV_FILE = ".config/systemd/user/nanobot.env"
PORTS = {f"127.0.0.1:{port}" for port in (8790, 8900, 8765)}


def test_stop_really_stops_and_start_waits_for_an_answer(machine):
    machine.sh("nanobot-ctl stop")
    assert machine.status("127.0.0.1:8900/health") == 0
    assert not PORTS & machine.listeners()
    assert machine.run("pgrep '^nanobot'").rc == 1
    assert machine.run("nanobot-ctl status").rc == 3
    machine.sh("nanobot-ctl start; curl -fsS 127.0.0.1:8900/health 127.0.0.1:8790/health")
    running = machine.pids()
    machine.sh("nanobot-ctl start")
    assert machine.pids() == running
    machine.sh("nanobot-ctl restart; curl -fsS 127.0.0.1:8900/health")
    assert machine.pids()["nanobot"] != running["nanobot"]


def test_a_request_does_not_wake_a_stopped_model_server(machine):
    machine.sh("local-llm-ggml-ctl stop")
    assert machine.status("127.0.0.1:50080/health") == 503
    assert machine.show("local-llm-ggml", "ActiveState") == "inactive"
    machine.sh("local-llm-ggml-ctl start")


def test_the_processes_of_a_service_end_and_return_together(machine):
    before = set(machine.sh("pgrep '^nanobot'").split())
    assert len(before) == 2
    machine.sh(f"kill -KILL {min(before)}")
    eventually(lambda: machine.run("nanobot-ctl status").rc == 0)
    after = set(machine.sh("pgrep '^nanobot'").split())
    assert len(after) == 2
    assert not before & after


def test_data_survives_uninstall_install_and_new_config(machine):
    token = machine.sh("nanobot-ctl exec -- sh -c 'echo precious > ~/keep; echo $NANOBOT_API_TOKEN'")
    machine.write(ENV_FILE, "MINE=1\n")
    machine.sh(
        f"chmod 644 {ENV_FILE}; echo 'agents.defaults.timezone = \"Europe/Oslo\"' > .config/paddock/nanobot.toml"
    )

    machine.sh("nanobot-ctl uninstall")
    assert machine.show("nanobot", "LoadState") == "not-found"
    assert not PORTS & machine.listeners()
    assert machine.sh("find .config/systemd -name 'nanobot*' ! -type d") == ENV_FILE
    assert "Run nanobot-ctl install" in machine.run("nanobot-ctl start").stderr

    machine.sh("nanobot-ctl install --no-start")
    assert (machine.show("nanobot", "LoadState"), machine.show("nanobot", "ActiveState")) == ("loaded", "inactive")
    machine.sh("nanobot-ctl install; curl -fsS 127.0.0.1:8900/health")
    assert machine.sh("nanobot-ctl exec -- printenv MINE") == "1"
    machine.sh("nanobot-ctl install --no-start")
    assert not PORTS & machine.listeners()

    machine.sh("nanobot-ctl install --new-config; curl -fsS 127.0.0.1:8900/health")
    assert "MINE=" not in machine.sh("nanobot-ctl exec -- env")
    assert "Europe/Oslo" not in machine.sh("cat .local/sandbox/nanobot/.nanobot/config.json")
    assert machine.sh(f"stat -c %a {ENV_FILE}.replaced-*; cat {ENV_FILE}.replaced-*") == "600\nMINE=1"
    assert "Europe/Oslo" in machine.sh("cat .config/paddock/nanobot.toml.replaced-*")
    assert machine.sh("nanobot-ctl exec -- sh -c 'cat ~/keep; echo $NANOBOT_API_TOKEN'") == f"precious\n{token}"
    assert machine.role("nanobot").changed == 0


def test_status_reports_json(machine):
    report = json.loads(machine.sh("nanobot-ctl status --json"))
    assert (report["state"], report["health"], report["version"]) == ("running", "healthy", "0.3.5")


def test_logs_passes_its_arguments_to_journalctl(machine):
    assert "Starting nanobot gateway" in machine.sh("nanobot-ctl logs")
    assert len([json.loads(line) for line in machine.sh("nanobot-ctl logs -n 2 -o json").splitlines()]) == 2


def test_exec_runs_the_services_own_program(machine):
    assert "0.3.5" in machine.sh("nanobot-ctl exec --version")
    assert "--ctx-size" in machine.sh("local-llm-ggml-ctl exec --help")


def test_exec_passes_streams_arguments_and_status(machine):
    done = machine.run("echo in | nanobot-ctl exec -- sh -c 'cat; echo err >&2; exit 42'")
    assert (done.stdout, done.stderr, done.rc) == ("in\n", "err\n", 42)
    words = ["$HOME", "%h", "a b", "", "--", ";", "é\n"]
    assert machine.sh(f"nanobot-ctl exec -- printf '<%s>' {shlex.join(words)}") == "".join(f"<{w}>" for w in words)
    machine.sh("head -c 3M /dev/urandom > blob; nanobot-ctl exec -- cat < blob | cmp - blob")
    assert machine.run("nanobot-ctl exec -- no-such-program").rc == 127
    assert machine.run("nanobot-ctl exec -- sh -c 'kill -9 $$'").rc == 137


def test_exec_reaches_the_services_own_ports(machine):
    assert "alive" in machine.sh("nanobot-ctl exec -- curl -fsS 127.0.0.1:8790/health")


def test_a_signal_to_exec_ends_the_command(machine):
    running = "timeout 60 sh -c \"until pgrep -xf 'sleep 4321'; do sleep 0.1; done\""
    assert machine.run(f"nanobot-ctl exec -- sleep 4321 & {running} && kill $! && wait $!").rc == 143
    assert machine.run("pgrep -xf 'sleep 4321'").rc == 1
    assert "nanobot-exec-" not in machine.sh("ls /run/user/$(id -u)/paddock/launch/nanobot")


def test_shell_is_a_usable_terminal(machine):
    shell = machine.terminal("nanobot-ctl shell")
    prompt = r"ai@nanobot:~\$ "
    shell.expect(prompt)
    assert "no job control" not in shell.before
    for key, sign in (("c", "status 130"), ("z", "status 148")):
        shell.sendline("sleep 987")
        eventually(lambda: machine.run("pgrep -xf 'sleep 987'").rc == 0)
        shell.sendcontrol(key)
        shell.expect(prompt)
        shell.sendline("echo status $?")
        shell.expect(sign)
        shell.expect(prompt)
    shell.sendline("bg; jobs; kill %1; wait")
    shell.expect("Running")
    shell.setwinsize(31, 117)
    shell.sendline("until [ \"$(stty size)\" = '31 117' ]; do sleep 0.1; done; echo re''sized")
    shell.expect("resized")
    shell.sendline("exit 7")
    shell.expect(pexpect.EOF)
    assert shell.wait() == 7


@pytest.mark.parametrize("way_in", ["sudo -iu ai", "setpriv --reuid=ai --regid=ai --init-groups env -i"])
def test_the_commands_work_from_sudo_and_with_crons_bare_environment(machine, way_in):
    for command in ("nanobot-ctl exec -- true", "nanobot-ctl start", "nanobot-ctl logs -n 1", "paddock status"):
        machine.as_root(f"cd /; {way_in} {shlex.quote(machine.home)}/.local/bin/{command}")


def test_root_is_told_whose_services_these_are(machine):
    done = machine.root.run("%s status", f"{machine.home}/.local/bin/paddock")
    assert done.rc == 1
    assert "sudo -iu ai" in done.stderr


@pytest.mark.parametrize("words", ["", "frobnicate", "install --no-strat", "exec --", "stop now", "shell -c ls"])
def test_a_usage_mistake_exits_2(machine, words):
    done = machine.run(f"nanobot-ctl {words}")
    assert done.rc == 2
    assert done.stderr
    assert "Traceback" not in done.stderr
