"""Write Squid's config. It is a program of its own so that the supervisor, which stays in memory, loads no planner."""

import ipaddress
import json
import sys
from pathlib import Path

from ..model import schema
from ..plan import egress
from ..plan.sources import short_hash
from ..render import squid


def main(arguments: list[str]) -> int:
    """Write the config for the policy on standard input, and print the policy's digest and the config's revision."""
    target, *networks = arguments
    text = sys.stdin.read()
    policy, revision = schema.load(egress.Policy, json.loads(text), "the egress policy"), short_hash(text, *networks)
    Path(target).write_text(squid.render(policy, map(ipaddress.ip_network, networks), revision))
    sys.stdout.write(f"{short_hash(text)} {revision}\n")
    return 0
