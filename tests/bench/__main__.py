"""`make bench`: time Paddock beside the alternatives, on a host with 14 services, and race it against Ollama."""

import argparse
import json
import shlex
import sys
import tempfile
import time
from pathlib import Path

import yaml
from lab import demo
from lab.common import ROOT, say
from lab.hosts import Host

from tests.bench import plays, race, report
from tests.support import mock_network, together
from tests.support.background import eventually
from tests.support.machine import Machine

# Long enough for whatever a start has set going to end.
_SETTLING_SECONDS = 90


def deploy(folder, machine):
    """The demo's services, and stand-ins for the five other assistants and for Signal's daemon."""
    wanted = ("signal_cli_network", "signal_cli_env", "nanoclaw_", "zeroclaw_", "moltis_", "picoclaw_", "ironclaw_net")
    variables = yaml.safe_load((ROOT / "inventories/demo/group_vars/all.yml").read_text())
    first = plays.Inventory(folder, machine, variables | {"ansible_user": "root"}, {"bench": {}})
    first.play("site.yml", changes=None)
    together.furnish(machine)
    variables |= {
        name: value for name, value in together.VARIABLES.items() if name.startswith(wanted) or "_signal_" in name
    }
    with machine.upstream() as mirror:
        variables |= {name: url for name, url in mirror.items() if "github" in name}
        variables["paddock_services"] = [*variables["paddock_services"], *together.ARCHIVED, "nanoclaw", "signal_cli"]
        inventory = plays.Inventory(folder, machine, variables | {"ansible_user": "ai"}, {"bench": {}})
        inventory.play("site.yml", "-e", "ansible_user=root", changes=None)
    return inventory


def timers(*arguments):
    return shlex.join(["python3", "-c", Path(__file__).with_name("timers.py").read_text(), *arguments])


def download(machine):
    """Gigabits a second, from a server on a network of the bench's own."""
    fetch = "curl -fsS --noproxy '*' -o /dev/null -w %{speed_download} public.test:8000/large"
    with mock_network.mock_network(machine):
        machine.as_root("truncate -s 2G /root/mock/files/large")
        mock_network.start(machine, "files", "python3 -m http.server -d files 8000")
        eventually(lambda: machine.status("public.test:8000") == 200)
        machine.sh("paddock allow nanobot public.test")
        rates = {"paddock": f"nanobot-ctl exec -- {fetch}", "bare": fetch}
        return plays.in_turns(
            5, **{name: lambda c=command: 8e-9 * float(machine.sh(c)) for name, command in rates.items()}
        )


def measure(folder, machine):
    say("Deploying 14 services")
    inventory = deploy(folder, machine)
    time.sleep(_SETTLING_SECONDS)
    say("Timing on the host")
    # Only root is sure to be shown the memory of every process.
    found = {"memory": json.loads(machine.root.check_output("sh -c %s", timers("memory")))}
    found["download"] = download(machine)
    found |= json.loads(machine.sh(timers()))
    found |= plays.one_host(inventory, machine)
    machine.root.check_output("systemctl stop user@$(id -u ai)")
    return found | plays.many_hosts(folder, machine)


# Each part's host, what measures there, and what writes its table.
PARTS = {"stack": ("bench", measure, report.write), "race": ("race", race.measure, report.write_race)}


def run_part(name, measurer, writer, *, keep):
    """Return whether every target is met."""
    host = Host(name)
    host.up("13")
    try:
        with tempfile.TemporaryDirectory() as folder:
            return writer(measurer(folder, Machine(host.name)))
    finally:
        if not keep:
            host.down()
            demo.tidy()


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("part", nargs="?", choices=PARTS, help="only this one")
    parser.add_argument("--keep", action="store_true", help="leave the race's host up, so that its build is used again")
    options = parser.parse_args()
    parts = [options.part] if options.part else PARTS
    met = [run_part(*PARTS[part], keep=options.keep and part == "race") for part in parts]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
