"""What a service can and cannot reach. Each refusal has a control: the same command works outside."""

import shlex

import pytest

NESTED = "bwrap --unshare-user --unshare-pid --ro-bind / / --proc /proc true"
WRITE_EXECUTE = "python3 -c 'import mmap; mmap.mmap(-1, 4096, prot=7)'"
CONNECT = "python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1].replace(\"@\", chr(0)))'"
OUT_OF_REACH = {
    "the owner's files": "cat {home}/dummy-diary",
    "an unlisted private folder": "cat {home}/agent-private/unlisted/note",
    "another service's home": "ls {home}/.local/sandbox/local-llm-ggml",
    "the units": "ls {home}/.config/systemd/user",
    "the stored secrets": "ls {home}/.local/state/paddock",
    "the host's /tmp": "cat /tmp/dummy",
    "the host's /dev/shm": "cat /dev/shm/dummy",
    "/srv": "ls /srv/small-models",
    "the owner's processes": "pgrep -f 'dummy-[p]rocess'",
    "the user manager": f"{CONNECT} /run/user/$(id -u)/systemd/private",
    "the user's bus": f"{CONNECT} /run/user/$(id -u)/bus",
    "the system bus": f"{CONNECT} /run/dbus/system_bus_socket",
    "an abstract socket": f"{CONNECT} @dummy",
    "another loopback port": "curl -fsS -m 5 127.0.0.1:7002/",
    "a chat route that is not granted": "curl -fsS 127.0.0.1:50080/slots",
    "the switchboard's controls": 'test -n "$(find /run -name control.sock 2>/dev/null)"',
    "a network interface": "grep -v lo: /proc/net/dev | grep :",
    "writing to Paddock's code": "find /run/paddock {home}/.local/share -name run.py -writable | grep .",
}
DUMMY = (
    "import socket, time; s = socket.socket(socket.AF_UNIX); s.bind(chr(0) + 'dummy'); s.listen(99); time.sleep(9999)"
)


@pytest.fixture(scope="module", params=["relaxed", "strict"])
def profile(request, machine):
    machine.probe(profile=request.param, private_mounts="diary 'old letters':ro")
    machine.sh("mkdir -p agent-private/unlisted")
    machine.sh("echo x | tee dummy-diary agent-private/unlisted/note /tmp/dummy /dev/shm/dummy")
    machine.sh(f"systemd-run --user --quiet --collect --unit=dummy python3 -c {shlex.quote(DUMMY)} dummy-process")
    with machine.foreign_server(7002):
        yield request.param
    machine.sh("systemctl --user stop dummy; paddock purge --yes probe")


@pytest.mark.parametrize("what", OUT_OF_REACH)
def test_out_of_reach(machine, profile, what):
    script = OUT_OF_REACH[what].replace("{home}", shlex.quote(machine.home))
    assert machine.run(script).rc == 0
    assert machine.inside(script).returncode not in (0, 126, 127)
    service = "nanobot" if profile == "relaxed" else "probe"
    reported = shlex.quote(f"{script} >/dev/null; echo $?")
    assert int(machine.sh(f"{service}-ctl exec -- bash -c {reported}")) not in (0, 126, 127)


@pytest.mark.parametrize(
    ("inside", "outside"),
    [
        ("~", ".local/sandbox/probe"),
        ("~/agent-shared", "agent-shared"),
        ("~/agent-private/diary", "agent-private/diary"),
    ],
)
def test_its_folders_are_writable(machine, profile, inside, outside):
    assert machine.inside(f"echo {profile} > {inside}/written").returncode == 0
    assert machine.sh(f"cat {outside}/written; rm {outside}/written") == profile


def test_a_read_only_mount_is_read_and_not_written(machine, profile):
    machine.sh("echo dear > 'agent-private/old letters/one'")
    assert machine.inside("cat ~/agent-private/old*/one; touch ~/'agent-private/old letters/two'").stdout == "dear\n"
    assert machine.sh("ls 'agent-private/old letters'") == "one"


def test_chat_is_granted(machine, profile):
    request = '{"messages": [{"role": "user", "content": "The capital of France?"}], "temperature": 0, "max_tokens": 9}'
    assert "Paris" in machine.inside(f"curl -sS --json '{request}' 127.0.0.1:50080/v1/chat/completions").stdout


def test_another_assistants_port_is_out_of_reach(machine, profile):
    assert machine.status("127.0.0.1:8900/health") == 200
    assert (
        "refused"
        in machine.inside("python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", 8900))'").stderr
    )


@pytest.mark.parametrize("script", [NESTED, WRITE_EXECUTE])
def test_only_relaxed_allows_inner_sandboxes_and_self_modifying_code(machine, profile, script):
    assert (machine.inside(script).returncode == 0) == (profile == "relaxed")
    assert (machine.run(f"probe-ctl exec -- {script}").rc == 0) == (profile == "relaxed")


def test_exec_has_the_same_mounts_filters_and_environment_as_the_service(machine, profile):
    script = (
        "cut -d' ' -f5,6 /proc/self/mountinfo | grep -v /run/paddock/ports | sort;"
        "grep -E '^(Seccomp|NoNewPrivs|Cap|Umask)' /proc/self/status; env -u _ -u SHLVL | sort"
    )
    seen = machine.inside(script).stdout
    assert "NoNewPrivs:\t1" in seen
    assert machine.sh(f"probe-ctl exec -- bash -c {shlex.quote(script)}") == seen.rstrip("\n")


def test_nanobots_own_inner_sandbox_starts_and_reaches_the_shared_folder(machine):
    script = (
        "import json, subprocess; from nanobot.agent.tools.sandbox import wrap_command;"
        "binds = json.load(open('.nanobot/config.json'))['tools']['exec']['sandboxRwBinds'];"
        "import os; w = os.path.expanduser('~/.nanobot/workspace');"
        "subprocess.run(wrap_command('bwrap', f'echo inner > \"{binds[0]}/inner\"', w, w, sandbox_rw_binds=binds),"
        " shell=True, check=True)"
    )
    machine.sh(f"nanobot-ctl exec -- python -c {shlex.quote(script)}")
    assert machine.sh("cat agent-shared/inner") == "inner"


def test_the_model_and_the_program_are_read_only(machine):
    script = 'head -c4 "$LLAMA_ARG_MODEL"; test ! -w "$LLAMA_ARG_MODEL" -a ! -w "$(command -v llama-server)"'
    assert machine.sh(f"local-llm-ggml-ctl exec -- sh -c {shlex.quote(script)}") == "GGUF"
