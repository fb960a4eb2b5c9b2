"""Find a Docker engine, or run a private one."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
from pathlib import Path

from .common import LabError, require, run, say, succeeds, wait_for

# Outside the checkout: socket paths must be short, and image layers are no place for a linter.
RUN = Path("/run/paddock-lab")
DATA = Path("/var/lib/paddock-lab")
ADDRESS = f"unix://{RUN}/docker.sock"


def connect() -> bool:
    """Point this process at an engine that is already running."""
    if succeeds("docker", "-H", ADDRESS, "version"):
        os.environ["DOCKER_HOST"] = ADDRESS
        return True
    return succeeds("docker", "version")


def ensure() -> None:
    if connect():
        return
    if os.geteuid() != 0:
        raise LabError(
            "No Docker engine answers this account. Start Docker and join its group, "
            "or run this as root, which starts a private engine."
        )
    require("dockerd", "docker.io")
    require("docker", "docker-cli")
    require("iptables", "iptables")
    if not connect():  # Where systemd runs, the package has just started an engine of its own.
        _start()


def _start() -> None:
    say(f"Starting a private Docker engine as root, with its data in {DATA}")
    shutil.rmtree(RUN, ignore_errors=True)  # A killed engine leaves process ids and sockets here.
    RUN.mkdir(parents=True)
    (RUN / "daemon.json").write_text("{}")
    argv = ["dockerd", f"--host={ADDRESS}", f"--data-root={DATA}", f"--exec-root={RUN}/exec"]
    argv += [f"--pidfile={RUN}/pid", f"--config-file={RUN}/daemon.json"]
    with (RUN / "log").open("wb") as log:
        subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, cwd="/")
    wait_for(connect, 90, f"The private Docker engine did not start. See {RUN}/log.")


def release() -> None:
    """Stop the private engine and delete its data, unless a container still needs it."""
    if os.environ.get("DOCKER_HOST") != ADDRESS or run("docker", "ps", "--quiet"):
        return
    say("Stopping the private Docker engine")
    os.kill(int((RUN / "pid").read_text()), signal.SIGTERM)
    wait_for(lambda: not (RUN / "pid").exists(), 60, f"The private Docker engine did not stop. See {RUN}/log.")
    succeeds("umount", RUN / "exec/netns/default")
    for folder in (DATA, RUN):
        shutil.rmtree(folder, ignore_errors=True)
