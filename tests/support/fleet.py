"""The hosts of the fleet scenario, and what its tests share."""

import contextlib
import json
import shlex
import subprocess
from pathlib import Path

from lab.common import ROOT

from tests.support.background import eventually
from tests.support.machine import Machine

INVENTORY = ROOT / "molecule/fleet/inventory"


def host(name, user="ai"):
    return Machine(name, user, INVENTORY)


def rollout(variables=None, *options, limit="all", **more):
    return host("desk").play(variables, *options, limit=limit, **more)


def cut_off(machine):
    machine.as_root("ip route delete default")


def servers(machine, capability="chat"):
    listed = json.loads(machine.run("paddock pool --json").stdout)["servers"]
    return {row["host"]: row for row in listed if row["capability"] == capability}


def await_serving(machine, *names):
    eventually(lambda: [name for name, row in servers(machine).items() if row["state"] == "serving"] == list(names))


def complete(machine, tokens=4):
    """A request of NanoBot's own, from inside its sandbox."""
    body = shlex.quote(json.dumps({"prompt": "Once upon", "max_tokens": tokens, "ignore_eos": True}))
    return json.loads(machine.sh(f"nanobot-ctl exec -- curl -fsS -d {body} 127.0.0.1:50080/v1/completions"))


@contextlib.contextmanager
def steady_stream(machine):
    """Yields a list that, afterwards, has each request. Two run at a time."""
    source = shlex.quote(Path(__file__).with_name("steady_client.py").read_text())
    machine.sh("rm -f agent-shared/stop")
    argv = machine.ssh("ai", f".local/bin/nanobot-ctl exec -- /usr/bin/python3 -c {source} agent-shared/stop")
    clients = [subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) for _ in range(2)]
    try:
        requests = [json.loads(client.stdout.readline()) for client in clients]
        yield requests
        assert [client.poll() for client in clients] == [None, None]
    finally:
        machine.sh("touch agent-shared/stop")
        outputs = [client.communicate()[0] for client in clients]
    requests += [json.loads(line) for output in outputs for line in output.splitlines()]


def digest(machine, folder):
    """Every name, mode, link and byte below a folder."""
    return machine.sh(f"tar --sort=name --mtime=@0 -C {folder} -c . | sha256sum")
