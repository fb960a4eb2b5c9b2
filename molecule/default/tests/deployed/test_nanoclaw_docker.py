"""NanoClaw's `docker` command with the real bwrap, in the probe's sandbox. Shell scripts stand in for the agents."""

import json
import shlex

import pytest
from lab.common import ROOT

from tests.support.background import eventually

HOME = ".local/sandbox/probe"
_IMAGE = {"folders": ["/etc"], "variables": ["TZ"], "path": ["/tools"], "links": {"/tools/shell": "/bin/sh"}}
_SETTINGS = "export PATH=~/bin:$PATH PADDOCK_AGENT_IMAGE=~/image.json TZ=Asia/Tokyo BOT_TOKEN=secret\n"


@pytest.fixture(scope="module")
def inside(machine):
    machine.probe(profile="relaxed")
    machine.sh(f"cd {HOME}; mkdir -p bin session group other; echo fixed > group/settings; echo theirs > other/notes")
    machine.write(f"{HOME}/bin/docker", (ROOT / "roles/nanoclaw/files/docker.py").read_text())
    machine.write(f"{HOME}/image.json", json.dumps(_IMAGE))
    machine.sh(f"chmod +x {HOME}/bin/docker")
    yield lambda script: machine.inside(_SETTINGS + script)
    machine.sh("paddock purge --yes probe")


def run(script, options="", name="agent"):
    return f"docker run --rm --name {name} {options} --entrypoint bash an-image -c {shlex.quote(script)}"


def in_background(inside, name, script):
    """Start an agent, and wait until it has run the script. Its status will be in NAME.status."""
    command = run(f"{script}; touch /w/{name}; sleep 600 & wait", f"--label of={name} -v ~/session:/w", name)
    inside(f"({command}; echo $? > {name}.status) </dev/null >/dev/null 2>&1 &")
    eventually(lambda: inside(f"test -e session/{name}").returncode == 0)


def test_an_agent_has_the_mounts_that_it_is_given_and_no_others(inside, machine):
    mounts = "-v ~/group/settings:/w/agent/settings:ro -v ~/group:/w/agent -v ~/session:/w"
    script = f"""
        cat /w/agent/settings; echo mine > /w/agent/notes; touch ~/scratch && echo home
        echo changed > /w/agent/settings || echo read-only
        cat {machine.home}/{HOME}/other/notes || echo hidden
        ls /run/paddock || echo no grants
        echo /proc/[0-9]*; ls /proc/self/fd | wc -l; exit 7"""
    done = inside(run(script, mounts))
    assert done.stdout.splitlines() == ["fixed", "home", "read-only", "hidden", "no grants", "/proc/1 /proc/2", "4"]
    assert done.returncode == 7
    assert inside("cat group/notes other/notes; ls -d /run/paddock").stdout == "mine\ntheirs\n/run/paddock\n"


def test_an_agent_has_its_variables_and_the_model_and_no_token(inside):
    options = "-e 'A=$b = c' --user $(id -u):$(id -g) --add-host=host.docker.internal:host-gateway"
    script = """shell -c 'echo "$A,$TZ,$HOME"'; cat /proc/*/environ | grep -c secret
        curl -fsS host.docker.internal:50080/v1/models"""
    variables, tokens, models = inside(run(script, options)).stdout.split("\n", 2)
    assert (variables, tokens) == ("$b = c,Asia/Tokyo,/home/node", "0")
    assert "local-chat" in models


def test_agents_are_listed_by_label_and_stopped_by_name(inside):
    in_background(inside, "polite", "trap 'exit 3' TERM")
    in_background(inside, "deaf", "trap '' TERM")
    assert sorted(inside("docker ps").stdout.split()) == ["deaf", "polite"]
    assert inside("docker ps --filter label=of=deaf --format '{{.Names}}'").stdout == "deaf\n"
    assert "The name deaf is in use" in inside(run("true", name="deaf")).stderr
    done = inside("docker stop -t 60 polite && docker stop -t 1 deaf && docker ps && docker stop deaf")
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "docker: No such container: deaf\n")
    eventually(lambda: inside("cat polite.status deaf.status").stdout.split() == ["3", "137"])


def test_an_agent_ends_with_a_killed_docker_and_frees_its_name(inside):
    agent = run("exec 9>/w/lock; flock 9; touch /w/locked; sleep 600", "-v ~/session:/w", "killed")
    script = f"{agent} & until test -e session/locked; do sleep 0.1; done; kill -9 $!; wait"
    done = inside(f"{script}; flock -w 20 session/lock docker ps && {run('echo again', name='killed')}")
    assert done.stdout == "again\n"


@pytest.mark.parametrize(
    ("link", "mount"), [("fragments", "~/group/fragments:/f:ro"), ("extra", "~/session:/w/extra/folder")]
)
def test_a_link_that_an_agent_has_left_is_not_followed(inside, link, mount):
    again = run("echo ran", f"-v ~/group:/w -v {mount}")
    inside(run(f'ln -s "$TARGET" /w/{link}', '-v ~/group:/w -e "TARGET=$HOME/other"'))
    refused = inside(again)
    assert (refused.returncode, "leads through a link" in refused.stderr) == (125, True)
    assert inside(f"rm group/{link}; mkdir group/{link}; {again}").stdout == "ran\n"


def test_info_succeeds_only_where_a_sandbox_starts(inside):
    assert inside("docker info").returncode == 0
    broken = shlex.quote(json.dumps(_IMAGE | {"folders": ["/missing"]}))
    done = inside(f"echo {broken} > broken.json; PADDOCK_AGENT_IMAGE=broken.json docker info")
    assert (done.returncode, "An inner sandbox does not start" in done.stderr) == (125, True)
