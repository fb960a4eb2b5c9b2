"""Files and folders that have to go when their process ends, even if it is killed.

Each process lists its own in a file that it keeps locked. A list that is not locked is thus a dead process's.
"""

from __future__ import annotations

import contextlib
import json
import os
from pathlib import Path
from typing import IO, Literal

from .. import files
from ..errors import PaddockError
from ..layout import Layout
from . import deletion

Kind = Literal["data", "audit"]


class Scratch(contextlib.ExitStack):
    def __init__(self, layout: Layout, kind: Kind) -> None:
        super().__init__()
        self.layout, self.kind = layout, kind
        self.file: IO[str] | None = None

    def add(self, path: Path) -> Path:
        """Note a path that is about to be made, and return it."""
        self.file = self.file or self._start_list()
        self.file.write(f"{json.dumps(str(path))}\n")
        self.file.flush()
        if self.kind == "data":
            os.fsync(self.file.fileno())
            files.sync_folders([Path(self.file.name)])
        return path

    def _start_list(self) -> IO[str]:
        sweep(self.layout, self.kind)
        files.make_folder(self.layout.scratch_lists)
        while True:
            file = self.enter_context((self.layout.scratch_lists / f"{self.kind}.{os.urandom(6).hex()}").open("x"))
            if files.lock(file) and os.path.exists(file.name):  # A sweep may have got to it first.
                self.callback(_clear, Path(file.name))
                return file


def sweep(layout: Layout, *kinds: Kind) -> None:
    """Delete what dead processes have left."""
    for path in (path for kind in kinds for path in layout.scratch_lists.glob(f"{kind}.*")):
        with contextlib.suppress(FileNotFoundError), path.open() as file:
            if files.lock(file):
                _clear(path)


def _clear(listing: Path) -> None:
    """Delete what a list names, and then the list. If anything stays so does the list, for the next sweep."""
    paths = []
    for line in files.read_text(listing).splitlines():
        with contextlib.suppress(ValueError, TypeError):  # A line that was cut short names nothing that was made.
            paths.append(Path(json.loads(line)))
    with contextlib.suppress(PaddockError, OSError):
        deletion.delete(paths)
        listing.unlink()
