"""The files that a run will write or delete: shown as diffs, and handed to the journal."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from .. import files
from ..errors import redact
from ..model import trees

# Turns a file's text into what a diff may show of it.
View = Callable[[str], str]


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int = 0o600


@dataclass(frozen=True)
class Link:
    target: str


Entry: TypeAlias = "File | Link | None"


@dataclass(frozen=True)
class _Change:
    before: Entry
    after: Entry
    view: View | None


def masked_json(text: str) -> str:
    try:
        return files.as_json(trees.masked(json.loads(text))).decode()
    except ValueError:
        return "(damaged)\n"


class Changes:
    def __init__(self) -> None:
        self.pending: dict[Path, _Change] = {}
        self.never_undone: set[Path] = set()

    def want(self, path: Path, entry: Entry, view: View | None = str) -> None:
        """Note what a path is to be, unless it already is. With no view, its diff says only that it changes."""
        present = _present(path)
        if present != entry:
            self.pending[path] = _Change(present, entry, view)
        else:
            self.pending.pop(path, None)

    def after(self, path: Path) -> bytes | None:
        """Return the new content of a file that is about to change."""
        entry = self.pending[path].after if path in self.pending else None
        return entry.content if isinstance(entry, File) else None

    def apply(self) -> None:
        """Write the changes with no journal. That is for a file or two."""
        for path, change in self.pending.items():
            put(path, change.after)

    def undo(self) -> None:
        for path, change in reversed(self.pending.items()):
            put(path, change.before)

    def diffs(self, secrets: Iterable[str]) -> list[dict[str, str]]:
        # Hiding a secret as short as "1" wherever it occurs would show where it occurs.
        hidden = [secret for secret in secrets if len(secret) >= 6]
        return [
            {
                "before_header": _header(path, change.before),
                "after_header": _header(path, change.after),
                "before": redact(_shown(change.before, change.view, "old"), hidden),
                "after": redact(_shown(change.after, change.view, "new"), hidden),
            }
            for path, change in self.pending.items()
        ]


def _present(path: Path) -> Entry:
    if path.is_symlink():
        return Link(os.readlink(path))
    content = files.read(path)
    return None if content is None else File(content, stat.S_IMODE(path.stat().st_mode))


def put(path: Path, entry: Entry) -> None:
    if isinstance(entry, File):
        files.write(path, entry.content, entry.mode)
    elif isinstance(entry, Link):
        files.link(path, entry.target)
    else:
        path.unlink(missing_ok=True)


def _header(path: Path, entry: Entry) -> str:
    return f"{path} (mode {entry.mode:04o})" if isinstance(entry, File) else str(path)


def _shown(entry: Entry, view: View | None, age: str) -> str:
    if isinstance(entry, File):
        return view(entry.content.decode(errors="replace")) if view else f"({age} content, not shown)\n"
    return f"link to {entry.target}\n" if entry else ""
