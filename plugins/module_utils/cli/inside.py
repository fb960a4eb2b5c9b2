"""`exec` and `shell`: a command in a service's own sandbox."""

from __future__ import annotations

import os
import sys

from ..host import prepare, transient, userfiles
from ..host.store import Store
from ..model.runnable import Runnable
from ..sandbox import launch


def execute(name: str, arguments: list[str], stored: Store) -> int:
    service = stored.runnable(name)
    argv = arguments[1:] if arguments[:1] == ["--"] else [service.executable, *arguments]
    if not argv:
        print("Name a command after --, such as: exec -- ls -la", file=sys.stderr)
        return 2
    return run(service, launch.Command(argv, terminal=on_terminal()), stored)


def shell(name: str, stored: Store) -> int:
    return execute(name, ["--", "bash" if os.path.exists("/usr/bin/bash") else "sh"], stored)


def run(service: Runnable, command: launch.Command, stored: Store) -> int:
    layout = stored.layout
    environment = terminal_variables() | prepare.stored_environment(service.name, stored)
    contents = prepare.fill(service, environment, userfiles.read(service, layout), layout)
    prepare.open_fence(service, contents.listed, layout)
    return transient.run(service, contents, command, layout)


def on_terminal() -> bool:
    return all(os.isatty(descriptor) for descriptor in (0, 1, 2))


def terminal_variables() -> dict[str, str]:
    """All that a sandbox learns of the caller's environment."""
    return {name: os.environ[name] for name in ("TERM", "COLORTERM", "NO_COLOR") if name in os.environ}
