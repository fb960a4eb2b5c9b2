"""Make a backup, with everything that writes to the data stopped for as short a time as can be."""

import contextlib
import dataclasses
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import files
from ..errors import PaddockError
from ..install import own_code
from ..render import units
from ..service import health
from ..state import journal
from ..state.changes import Changes
from ..state.store import Store
from ..system.systemd import Manager
from . import contents
from .restic import FIRST_PASS, TAG, Repository

_LOCK_TIMEOUT = 3600


def back_up(stored: Store) -> dict[str, Any]:
    """Back up in two passes. The first carries the bulk while the services run, so the second stops them briefly."""
    repository, notes = Repository(stored.host(), stored.layout), []
    Manager(stored.layout).require()
    repository.open_or_create()
    _save(repository, stored, FIRST_PASS)
    with stored.lock(_LOCK_TIMEOUT), _writers_stopped(stored):
        snapshot, folders = _save(repository, stored, TAG)
        files.write(stored.layout.backup_mark, f"{time.time():.0f}\n".encode())
    try:
        repository.forget_old()
    except PaddockError as error:
        notes.append(f"The backup is whole, but old ones were not cleared out: {error}")
    return {"changed": True, "snapshot": snapshot, "folders": folders, "notes": notes}


def _save(repository: Repository, stored: Store, tag: str) -> tuple[str, list[str]]:
    manifest = contents.describe(stored)
    sources = {contents.in_backup(name): contents.on_host(name, stored.layout) for name in manifest.folders}
    with tempfile.NamedTemporaryFile(dir=stored.layout.run) as file:
        file.write(files.as_json(dataclasses.asdict(manifest)))
        file.flush()
        return repository.save(sources | {contents.MANIFEST: Path(file.name)}, tag), manifest.folders


@contextlib.contextmanager
def _writers_stopped(stored: Store) -> Iterator[None]:
    """Stop the services that write data for the block. The journal restarts them even if this process is killed."""
    manager = Manager(stored.layout)
    writers = [stored.runnable(s.name) for s in stored.present() if s.installed and not (s.inference or s.on_demand)]
    running = [service for service in writers if manager.state(f"{service.unit}.service").wanted]
    stopping = [unit for service in writers for unit in units.with_exec_units(service)]
    log = journal.Journal(stored.layout, journal.Record(running=[f"{service.unit}.service" for service in running]))
    log.begin(Changes(), own_code.folder(stored.layout))
    try:
        manager.stop(stopping)
        yield
    finally:
        failures = []
        for service in sorted(running, key=lambda service: len(service.grants)):
            try:
                health.restart(service, manager, stored.managed_environment(service.name))
            except PaddockError as error:
                failures.append(str(error))
        log.commit()
    if failures:
        raise PaddockError("\n".join(["The backup is whole.", *failures]))
