"""What this host knows of its repository: that it has been used, and how the last backup and the last check went."""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .. import files
from ..errors import PaddockError
from ..layout import Layout
from ..model import schema
from ..model.host import Backup
from ..plan.sources import short_hash
from .store import Store

_LOCK_SECONDS = 12 * 3600
_CUT_SHORT = "It was cut short."


@dataclass
class Outcome:
    # When one last succeeded, in seconds since 1970.
    succeeded: int = 0
    # Why the latest did not.
    problem: str = ""
    under_way: bool = False


@dataclass
class Record:
    used: bool = False
    backup: Outcome = field(default_factory=Outcome)
    check: Outcome = field(default_factory=Outcome)
    # The tags of the passes that were begun and not seen to end well. Their snapshots do not count.
    unconfirmed: list[str] = field(default_factory=list)
    # The mount point of the disk on which each folder was last found.
    disks: dict[str, str] = field(default_factory=dict)


def path(settings: Backup, layout: Layout) -> Path:
    return layout.backups / f"{short_hash(settings.repository)}.json"


def load(stored: Store) -> Record:
    """Load the record of the present repository. One that is damaged still shows that the repository was used."""
    layout = stored.layout
    file = path(stored.host().backup, layout)
    if file.exists():
        return schema.read(Record, file) or Record(used=True)
    earlier = schema.read(int, layout.backup_mark) or 0
    return Record(layout.backup_mark.exists(), Outcome(earlier))


def save(record: Record, settings: Backup, layout: Layout) -> None:
    files.write(path(settings, layout), files.as_json(dataclasses.asdict(record)))
    files.sync_folders([path(settings, layout)])
    layout.backup_mark.unlink(missing_ok=True)


def problem(outcome: Outcome, layout: Layout) -> str:
    """Say why the latest attempt failed, if it did. One that was killed could not note that itself."""
    if outcome.under_way:
        with (layout.backups / "lock").open("a") as file:
            if files.lock(file):
                return _CUT_SHORT
    return outcome.problem


def sweep(layout: Layout) -> None:
    """Delete what a backup has left by being killed as it wrote the record."""
    if unfinished := list(layout.backups.glob(".*")):
        with (layout.backups / "lock").open("a") as file:
            for path in unfinished if files.lock(file) else ():
                path.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(stored: Store) -> Iterator[Record]:
    """Exclude this account's other backups and checks, and yield the record."""
    layout = stored.layout
    files.make_folder(layout.backups)
    sweep(layout)
    with (layout.backups / "lock").open("a") as file:
        if not files.lock(file, _LOCK_SECONDS):
            raise PaddockError("Another backup or check of this host is under way. Try again when it ends.")
        record = load(stored)
        for outcome in (outcome for outcome in (record.backup, record.check) if outcome.under_way):
            outcome.under_way, outcome.problem = False, _CUT_SHORT
        yield record
