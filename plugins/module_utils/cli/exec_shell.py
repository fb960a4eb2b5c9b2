"""`exec` and `shell`: run a command in a service's sandbox."""

from __future__ import annotations

import os
import sys

from ..sandbox import session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sandbox.session import ExecSpec


def enters(words: list[str]) -> bool:
    """Everything after `exec` belongs to another program, --help included."""
    return words[:1] == ["exec"] or words == ["shell"]


def enter(spec: ExecSpec, words: list[str]) -> int:
    if words == ["shell"]:
        return session.run(spec, ["bash" if os.path.exists("/usr/bin/bash") else "sh"])
    argv = words[2:] if words[1:2] == ["--"] else [spec["executable"], *words[1:]]
    if not argv or not argv[0]:
        print("Name a command after --, such as: exec -- ls -la", file=sys.stderr)
        return 2
    return session.run(spec, argv)
