"""`exec` and `shell`: run a command in a service's sandbox."""

from __future__ import annotations

import os
import sys

from ..sandbox import session


def enters(words: list[str]) -> bool:
    """Tell whether these words ask for `exec` or `shell`. All after `exec` is another program's, --help included."""
    return words[:1] == ["exec"] or words == ["shell"]


def enter(spec: session.ExecSpec, words: list[str]) -> int:
    if words == ["shell"]:
        return session.run(spec, ["bash" if os.path.exists("/usr/bin/bash") else "sh"])
    argv = words[2:] if words[1:2] == ["--"] else [spec["executable"], *words[1:]]
    if not argv or not argv[0]:
        sys.stderr.write("Name a command after --, such as: exec -- ls -la\n")
        return 2
    return session.run(spec, argv)
