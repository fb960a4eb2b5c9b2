"""Put a copy of this package on the host, for the units and commands to run without Ansible."""

import functools
import importlib.resources
import shlex
import subprocess
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from .. import files
from ..layout import PYTHON, PYTHON_FLAGS, Layout
from ..plan.sources import short_hash

# Units and stored descriptions of earlier releases start these modules by their old names.
RENAMED = {
    "host.prepare": "jobs.prestart",
    "host.upkeep": "jobs.upkeep",
    "host.metrics": "jobs.metrics",
    "adapters.signal.gate": "adapters.signal.message_filter",
    "adapters.signal.courier": "adapters.signal.translator",
}
_RUN = f"""\
import sys
folder = __file__.rpartition("/")[0]
if folder.endswith("/current"):  # An upgrade moves this link.
    import os
    folder = os.path.realpath(folder)
sys.path.insert(0, folder)
name = {RENAMED}.get(sys.argv[1], sys.argv[1])
sys.exit(__import__("paddock." + name, fromlist=["main"]).main(sys.argv[2:]))
"""
_COMPLETE = "complete"


@functools.cache
def sources() -> dict[str, str]:
    """Map each file of the copy to its text. Cached: Ansible's payload is unreadable once root is the owner."""
    root = importlib.resources.files(__name__.rsplit(".", 2)[0])
    return {"run.py": _RUN, "paddock/__init__.py": "", **dict(_walk(root, "paddock"))}


@functools.cache
def version() -> str:
    return short_hash(*(part for item in sorted(sources().items()) for part in item))


def folder(layout: Layout) -> Path:
    return layout.code.parent / version()


def intact(layout: Layout) -> bool:
    root = folder(layout)
    return all(files.read(root / name) == text.encode() for name, text in (sources() | {_COMPLETE: ""}).items())


def install(layout: Layout) -> None:
    root = folder(layout)
    for name, text in sources().items():
        files.write(root / name, text.encode(), 0o644)
    # Sandboxes see this folder read-only, and would compile it afresh at every start.
    subprocess.run([PYTHON, "-I", "-m", "compileall", "-qq", "-f", root], check=True)
    files.write(root / _COMPLETE, b"")
    files.sync_folders(root / name for name in sources())


def command(layout: Layout, *arguments: str) -> str:
    words = shlex.join([PYTHON, *PYTHON_FLAGS, str(layout.code / "run.py"), *arguments])
    return f'#!/bin/sh\n# Managed by Paddock. Changes are overwritten.\nexec {words} "$@"\n'


def _walk(node: Traversable, name: str) -> Iterator[tuple[str, str]]:
    for child in node.iterdir():
        if child.is_dir() and child.name != "__pycache__":
            yield f"{name}/{child.name}/__init__.py", ""
            yield from _walk(child, f"{name}/{child.name}")
        elif child.name.endswith(".py") and child.name != "__init__.py":
            yield f"{name}/{child.name}", child.read_text(encoding="utf-8")
