"""Whole runs of ansible-playbook, timed on the controller."""

import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import ansible_mitogen
import yaml
from lab.common import ROOT, say

from tests.bench import meter, ordinary


class Inventory:
    """Hosts that all lead to one machine."""

    def __init__(self, folder, machine, variables, hosts):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        way = {"ansible_host": machine.name, "ansible_ssh_common_args": f"-F '{machine.lab.ssh_config}'"}
        self.save("hosts.yml", {"all": {"vars": way | variables, "hosts": hosts}})

    def save(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(yaml.safe_dump(content))
        return self.folder / name

    def play(self, playbook, *options, changes=False, **environment):
        """Return the seconds, and the megabytes of the largest process."""
        argv = [Path(sys.executable).with_name("ansible-playbook"), "-i", self.folder / "hosts.yml", playbook, *options]
        with tempfile.TemporaryFile("w+") as log:
            succeeded, seconds, megabytes = meter.run(argv, log, cwd=ROOT, env=os.environ | environment)
            log.seek(0)
            output = log.read()
        assert succeeded, output
        assert changes is None or changes == (output.count("changed=0 ") < output.count("changed=")), output
        return seconds, megabytes


def in_turns(rounds, **subjects):
    """The median seconds of each. The first round, which opens the connections, is not counted."""
    taken = [{name: subject() for name, subject in subjects.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(row[name] for row in taken) for name in subjects}


def one_host(inventory, machine):
    ping = inventory.save("ping.yml", [{"hosts": "all", "gather_facts": False, "tasks": [{"ping": None}]}])
    roles = ordinary.write(inventory, machine)
    strategies = str(Path(ansible_mitogen.__file__).with_name("plugins") / "strategy")
    mitogen = {"ANSIBLE_STRATEGY_PLUGINS": strategies, "ANSIBLE_STRATEGY": "mitogen_linear"}

    def unchanged():
        return inventory.play("site.yml")[0]

    say("Timing a run that changes nothing")
    found = {"ping": in_turns(9, paddock=unchanged, bare=lambda: inventory.play(ping)[0])}
    found["mitogen"] = in_turns(9, paddock=unchanged, bare=lambda: inventory.play(roles, **mitogen)[0])
    found["roles"] = in_turns(3, paddock=unchanged, bare=lambda: inventory.play(roles)[0])
    say("Timing one changed setting")
    numbers, extra = itertools.count(), []

    def changed():
        extra[:] = ["-e", json.dumps({"nanobot_env": {"ROUND": f"{time.time()}-{next(numbers)}"}})]
        return inventory.play("site.yml", *extra, changes=True)[0]

    def restarted():
        began = time.perf_counter()
        machine.sh("nanobot-ctl restart")
        return time.perf_counter() - began + inventory.play("site.yml", *extra)[0]

    return found | {"setting": in_turns(5, paddock=changed, bare=restarted)}


def many_hosts(folder, machine):
    """Each host is an account with one service, a stand-in for the chat server."""
    variables = {
        "ansible_user": "root",
        "paddock_services": ["local_llm"],
        "paddock_watchdog": False,
        "local_llm_binary": "/srv/stand-ins/stand_in_chat.py",
        "local_llm_model": "/srv/small-models/chat.gguf",
        "local_llm_context": 2048,
    }
    hosts = {f"host{n}": {"paddock_user": f"host{n}", "local_llm_port": 7300 + n} for n in range(30)}
    few, all_ = (Inventory(folder, machine, variables, dict(list(hosts.items())[:count])) for count in (3, 30))
    say("Deploying to 30 hosts")
    all_.play("site.yml", "-e", "paddock_batches=1,2", changes=None)
    say("Timing 3 hosts and 30")
    runs = [(all_.play("site.yml"), few.play("site.yml")) for _ in range(4)][1:]
    (seconds, memory), (few_seconds, few_memory) = (
        [statistics.median(column) for column in zip(*side, strict=True)] for side in zip(*runs, strict=True)
    )
    return {
        "hosts": {"paddock": seconds / 30, "bare": few_seconds / 3},
        "controller": {"paddock": memory, "bare": few_memory},
    }
