"""A change that happens wholly or not at all, however its run ends.

The journal is written first, and names everything that may change. Each file's old form stays beside it as a hard
link, and each folder's as a copy, so undoing is only renaming: it needs no free disk, and can itself be cut short and
done again. Renaming the journal is what commits.
"""

from __future__ import annotations

import contextlib
import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path

from .. import files
from ..errors import PaddockError
from ..layout import Layout
from ..model import schema
from ..plan import pooling
from ..render import job_units
from ..system.systemd import Manager
from . import deletion
from .changes import Changes, put

# Ends the name of a snapshot while it is being copied.
PARTIAL = "partial"
_GO_FORWARD = (
    "The change that it describes cannot be undone. Delete it, and run site.yml again. "
    "If that change was a restore or a rollback, repeat it: paddock history lists the data that lies aside."
)


@dataclass
class Swap:
    """A folder to put back. Once `saved` exists it is the folder as it was, and `home` would move to `failed`."""

    home: str
    saved: str
    failed: str


@dataclass
class Record:
    mark: str = field(default_factory=lambda: os.urandom(6).hex())
    # Each with whether it existed.
    files: dict[str, bool] = field(default_factory=dict)
    # The files that are not put back.
    lasting: list[str] = field(default_factory=list)
    swaps: list[Swap] = field(default_factory=list)
    # The units, or patterns for them, that may be disturbed, and those that were running.
    units: list[str] = field(default_factory=list)
    running: list[str] = field(default_factory=list)
    # By unit, the services that come back with the user's settings that they had.
    resuming: dict[str, str] = field(default_factory=dict)


class Journal:
    def __init__(self, layout: Layout, record: Record) -> None:
        self.layout, self.record = layout, record

    def begin(self, changes: Changes, code: Path) -> None:
        """Write the journal and stage every file. All that takes disk space thus precedes any stop."""
        self.record.files = {str(path): change.before is not None for path, change in changes.pending.items()}
        self.record.lasting = sorted(map(str, changes.never_undone & changes.pending.keys()))
        unit, link = _at_boot(self.layout)
        files.write(unit, job_units.recovery(code, self.layout).encode(), 0o644)
        files.link(link, str(unit))
        files.write(self.layout.journal, files.as_json(dataclasses.asdict(self.record)))
        files.sync_folders([unit, link, self.layout.journal])
        for path, change in changes.pending.items():
            if change.before is not None:
                os.link(path, self._beside(path, "old"), follow_symlinks=False)
            put(self._beside(path, "new"), change.after)
        files.sync_folders(changes.pending)

    def apply(self) -> None:
        """Rename the staged files into place."""
        for path in map(Path, self.record.files):
            if os.path.lexists(new := self._beside(path, "new")):
                new.replace(path)
            else:
                path.unlink(missing_ok=True)
        files.sync_folders(map(Path, self.record.files))

    def undo(self) -> list[str]:
        """Put the files and the data back, and return where data was set aside. Its users have to be stopped."""
        for name, existed in reversed(self.record.files.items()):
            if name in self.record.lasting:
                continue
            if not existed:
                Path(name).unlink(missing_ok=True)
            elif os.path.lexists(old := self._beside(Path(name), "old")):
                old.replace(name)
        for swap in (swap for swap in self.record.swaps if os.path.isdir(swap.saved)):
            if os.path.lexists(swap.home):
                files.move_folder(swap.home, swap.failed)
            files.move_folder(swap.saved, swap.home)
        moved = (path for swap in self.record.swaps for path in (swap.home, swap.failed))
        files.sync_folders(map(Path, (*self.record.files, *moved)))
        return [swap.failed for swap in self.record.swaps if os.path.isdir(swap.failed)]

    def commit(self) -> None:
        """Make things final as they now are, and clear away the staged and the old files."""
        with contextlib.suppress(FileNotFoundError):  # There may have been no room to write it.
            self.layout.journal.replace(_committed(self.layout))
        files.sync_folders([self.layout.journal])
        for path in map(Path, self.record.files):
            for spare in (self._beside(path, "old"), self._beside(path, "new")):
                with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                    spare.unlink()
        with contextlib.suppress(PaddockError):  # A copy that cannot be deleted must not block every later run.
            deletion.delete(Path(swap.saved).with_suffix(f".{PARTIAL}") for swap in self.record.swaps)
        staged = (self._beside(Path(name), "new") for name in self.record.files)
        for path in files.unfinished({*staged, *_at_boot(self.layout), self.layout.journal}):
            path.unlink()
        for path in (*reversed(_at_boot(self.layout)), _committed(self.layout)):
            path.unlink(missing_ok=True)

    def _beside(self, path: Path, age: str) -> Path:
        return path.with_name(f".{path.name}.{self.record.mark}.{age}")


def pending(layout: Layout) -> bool:
    return layout.journal.exists()


def read(layout: Layout) -> Record | None:
    return schema.read(Record, layout.journal, _GO_FORWARD)


def recover(layout: Layout, *, booting: bool) -> None:
    """Undo a change that was cut short, or finish clearing up after one. The caller holds the lock."""
    record = read(layout)
    if record is None:
        if any(map(os.path.lexists, (*_at_boot(layout), _committed(layout)))) or files.unfinished(_at_boot(layout)):
            Journal(layout, schema.read(Record, _committed(layout)) or _from_staged_files(layout)).commit()
        return
    journal, manager = Journal(layout, record), Manager(layout)
    if not booting:
        manager.stop(record.units)
    journal.undo()
    (layout.all_grants / pooling.DRAINING).unlink(missing_ok=True)
    if manager.running:
        manager.call("daemon-reload")
        for unit, name in () if booting else record.resuming.items():
            if not manager.state(unit).wanted:
                files.write(layout.resume_mark(name), b"", durable=False)
        # At a boot nothing has started yet, but what is to start was listed before the files were put back.
        if returning := ["default.target"] if booting else record.running:
            manager.call("start", "--no-block", "--", *returning)
    journal.commit()


def _from_staged_files(layout: Layout) -> Record:
    """Draw up a record of the files that a change has staged, for when its journal is lost or was never written."""
    near = (layout.commands, layout.code.parent, *layout.share.parent.glob("*/*completions"))
    deep = (layout.state, layout.units, layout.all_overrides, layout.share.parent / "zsh")
    pattern, record = f".*.{'[0-9a-f]' * 12}.[no][el][wd]", Record()
    for path in [*(p for f in near for p in f.glob(pattern)), *(p for f in deep for p in f.rglob(pattern))]:
        name, record.mark, _age = path.name[1:].rsplit(".", 2)
        record.files[str(path.with_name(name))] = True
    return record


def _committed(layout: Layout) -> Path:
    return layout.journal.with_suffix(".done")


def _at_boot(layout: Layout) -> tuple[Path, Path]:
    return layout.units / job_units.RECOVERY, layout.units / "default.target.wants" / job_units.RECOVERY
