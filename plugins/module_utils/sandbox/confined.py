"""Run one of the system's tools on folders that an assistant has written, seeing nothing else of the owner's."""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from ..model.description import Network
from ..render import bwrap_args
from ..system import commands
from ..system.info import System


def run(
    argv: list[str],
    readable: Mapping[str, Path],
    writable: Mapping[str, Path],
    network: Network = "none",
    environment: Mapping[str, str] | None = None,
    *,
    hostname: str = "paddock",
    as_first_process: bool = False,
    timeout: float | None = None,
    hear: Callable[[str], None] | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run the tool and capture its output. Folders go by the paths at which the tool sees them.

    With `hear`, which gets each line as it is printed, there is no timeout.
    """
    command = [System.detect().bwrap, *bwrap_args.base("relaxed", network, hostname)]
    command += ["--die-with-parent", "--chdir", "/", *["--as-pid-1"] * as_first_process]
    # This reaches only the owner's own files, which an assistant may have closed with chmod.
    command += ["--cap-add", "CAP_DAC_OVERRIDE"]
    for option, folders in (("--ro-bind", readable), ("--bind", writable)):
        command += [word for inside, outside in folders.items() for word in (option, str(outside), inside)]
    variables = {"PATH": "/usr/local/bin:/usr/bin:/bin", **(environment or {})}
    command += ["--", *argv]
    if hear:
        return commands.follow(command, hear, env=variables)
    return commands.capture(command, env=variables, timeout=timeout)
