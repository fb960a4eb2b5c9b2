"""`make demo` and `make demo-down`."""

from __future__ import annotations

import shlex
import subprocess
import sys
from pathlib import Path

from . import engine, images
from .common import ROOT, LabError, say, succeeds
from .hosts import FLEET_NETWORK, Host

HOST = Host("demo")
OWNER = "ai"
ASSISTANTS = ("librefang", "hermes", "nanobot")
QUESTION = "What is the capital of France?"
NEXT = """
The host stays up. Try:
  scripts/demo-ssh paddock status
  scripts/demo-ssh paddock bench
  scripts/demo-ssh hermes-ctl url
  scripts/demo-ssh nanobot-ctl exec agent -m "What is the capital of Italy?"
  scripts/demo-ssh nanobot-ctl shell      # look around inside the sandbox
  make demo-down                          # remove it all
The demo's model has 135 million parameters: enough to prove the wiring, and little more."""


def up() -> None:
    HOST.up("13")
    say("Running site.yml over SSH")
    playbook = [str(Path(sys.executable).with_name("ansible-playbook")), "-i", "inventories/demo", "site.yml"]
    if subprocess.run(playbook, cwd=ROOT, stdin=subprocess.DEVNULL, check=False).returncode:
        raise LabError("The playbook failed. The host stays up for you to look at: scripts/demo-ssh")
    for assistant in ASSISTANTS:
        say(f"Asking {assistant}, in its sandbox: {QUESTION}")
        print(closing_check(HOST, OWNER, assistant), flush=True)
    print(NEXT)


def closing_check(host: Host, owner: str, assistant: str) -> str:
    """Return the assistant's answer, provided that it is one and is right."""
    command = f"~/.local/bin/paddock ask {assistant} {shlex.quote(QUESTION)}"
    done = subprocess.run(
        [*host.ssh(owner), command], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode or "Paris" not in done.stdout:
        raise LabError(f"{assistant} did not say Paris:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def down() -> None:
    HOST.down()
    tidy()


def tidy() -> None:
    """Remove the images, the fleet's network and the private engine, where nothing uses them any more."""
    if engine.connect():
        images.remove_unused()
        succeeds("docker", "network", "rm", FLEET_NETWORK)
        engine.release()
