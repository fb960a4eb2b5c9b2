"""Make a backup, with everything that writes to the data stopped for as short a time as can be."""

from __future__ import annotations

import dataclasses
import os
import subprocess
from typing import Any

from .. import files
from ..errors import PaddockError
from ..state import backup_record
from ..state.backup_record import Record
from ..state.scratch import Scratch
from ..state.store import Store
from ..system.systemd import Manager
from . import attempt, catalogue, causes, contents
from .contents import Survey
from .restic import Repository
from .writers import Writers

_LOCK_TIMEOUT = 3600


def back_up(stored: Store, *, create: bool = False) -> dict[str, Any]:
    """Back up all that can be. The report's `problems` name what was left out, and any service that is down."""
    repository = Repository(stored.host(), stored.layout)
    with backup_record.locked(stored) as record:
        passes = _Passes(stored, repository, record)
        with attempt.recorded(record.backup, record, repository) as problems:
            Manager(stored.layout).require()
            notes = _open(repository, record, create=create)
            snapshot, found = passes.make()
            problems += [f"Left out of backup {snapshot}: {name}. {why}" for name, why in found.left_out.items()]
        try:
            catalogue.forget_old(repository, record)
            attempt.save(record, repository)
        except PaddockError as error:
            notes.append(f"Old backups were not cleared out: {error}")
    return {
        "changed": True,
        "snapshot": snapshot,
        "whole": not found.left_out,
        "folders": [name for name in found.manifest.folders if name not in found.left_out],
        "left_out": sorted(found.left_out),
        "notes": notes + found.notes,
        "problems": problems + passes.failures,
    }


def _open(repository: Repository, record: Record, *, create: bool) -> list[str]:
    """See that the repository is there, and make it only if it is new to this host or that is asked for."""
    notes = []
    try:
        repository.read("cat", "config")
    except causes.NoRepositoryError as error:
        if record.used and not create:
            raise PaddockError(
                f"This host has backed up here before. {error}\n"
                "If the repository is gone for good, start a new one with paddock backup --init."
            ) from None
        repository.create()
        record.backup.succeeded, record.check = 0, backup_record.Outcome()
        notes.append("There was no repository at paddock_backup_repository, so a new one has been made.")
    record.used = True
    attempt.save(record, repository)
    return notes


class _Passes:
    """The first pass carries the bulk while the services run, so that the last stops them only briefly."""

    def __init__(self, stored: Store, repository: Repository, record: Record) -> None:
        self.stored, self.repository, self.record = stored, repository, record
        # What was wrong with the services that did not come back.
        self.failures: list[str] = []

    def make(self) -> tuple[str, Survey]:
        """Return the backup's id, and what it has."""
        try:
            run, snapshot, found, unread = self.repository.patiently(self._both)
        except PaddockError as error:
            raise PaddockError("\n".join([str(error), *self.failures])) from None
        if unread:  # restic has saved the rest, under tags that promise too much.
            for path in reversed(unread):
                self._note_unread(path, found)
            self.repository.write("tag", f"--set={','.join([run, *catalogue.tags(found.left_out)])}", snapshot)
        self.record.unconfirmed.remove(run)
        self.record.disks = found.disks
        if unread:
            snapshot = next(s.short_id for s in catalogue.backups(self.repository, self.record) if s.run == run)
        return snapshot, found

    def _both(self) -> tuple[str, str, Survey, list[str]]:
        self._save(contents.survey(self.stored, self.record.disks), [catalogue.FIRST_PASS], None)
        run, limit = f"run:{os.urandom(6).hex()}", self.repository.settings.downtime_seconds
        self.record.unconfirmed.append(run)
        attempt.save(self.record, self.repository)
        with self.stored.lock(_LOCK_TIMEOUT):
            writers, found = Writers(self.stored), contents.survey(self.stored, self.record.disks)
            for name, why in writers.spared.items():
                found.left_out.setdefault(name, f"It was saved while it ran, since it could not start again. {why}")
            self.failures = writers.failures
            try:
                with writers.stopped():
                    snapshot, unread = self._save(found, [run, *catalogue.tags(found.left_out)], limit)
            except subprocess.TimeoutExpired:
                raise PaddockError(
                    f"The backup was given up after {limit} s with the services stopped, and they were started again. "
                    "Check the way to the repository. If it is only slow, raise paddock_backup_downtime_seconds."
                ) from None
        return run, snapshot, found, unread

    def _save(self, found: Survey, tags: list[str], timeout: float | None) -> tuple[str, list[str]]:
        layout = self.stored.layout
        sources = {contents.in_backup(name): contents.on_host(name, layout) for name in found.manifest.folders}
        with Scratch(layout, "data") as scratch:
            folder = scratch.add(layout.run / f"paddock-backup-{os.urandom(6).hex()}")
            files.write(folder / "manifest", files.as_json(dataclasses.asdict(found.manifest)), durable=False)
            return self.repository.save(sources | {contents.MANIFEST: folder / "manifest"}, tags, timeout)

    def _note_unread(self, path: str, found: Survey) -> None:
        name = contents.owner_of(path)
        if name in found.manifest.folders:
            file = f"{contents.on_host(name, self.stored.layout)}{path.removeprefix(contents.in_backup(name))}"
            found.left_out[name] = f"Not all of its files could be read, such as {file!r}. Check their owner."
        else:
            found.left_out |= dict.fromkeys(found.manifest.folders, "restic could not read all the files.")
