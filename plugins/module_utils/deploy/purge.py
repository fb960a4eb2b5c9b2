"""Find and delete what a purge deletes, and clear away what a removed service leaves."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .. import files
from ..errors import PaddockError
from ..layout import Layout
from ..model.description import Service
from ..model.runnable import Runnable
from ..state import deletion, history, snapshots, store


@dataclass
class Purge:
    # In the order in which they go. The state is last, so that a purge that was cut short can be repeated.
    paths: list[Path]
    home: Path
    # Where the data really is, if the data home is a link.
    target: Path | None = None
    # What stays.
    notes: list[str] = field(default_factory=list)

    @property
    def steps(self) -> list[str]:
        return [f"delete {path}" for path in (self.target, *self.paths) if path]

    def run(self) -> None:
        real = self.target or self.home
        if real.is_dir():  # It may be a mount point, which can only be emptied.
            with contextlib.suppress(PermissionError):
                real.chmod(0o700)
            deletion.delete(path for path in real.iterdir() if path.name != "lost+found" or not real.is_mount())
        deletion.delete(path for path in self.paths if not os.path.ismount(path))
        if self.target:
            with contextlib.suppress(OSError):
                self.target.rmdir()


def select(names: Sequence[str], known: Sequence[Service], stored: store.Store) -> dict[str, Purge]:
    """Work out what is each named service's own."""
    layout, chosen = stored.layout, {}
    restored = {alias: (name, its.unit) for name, its in stored.restored().items() for alias in (name, its.role)}
    for name in names:
        if re.fullmatch(r"sandbox-[a-z0-9-]+", name) and os.path.lexists(layout.data_home(name)):
            chosen[name] = _of_data(name, stored)
        elif name in restored:
            chosen[restored[name][0]] = _of_service(*restored[name], stored)
        else:
            service = store.find(name, known)
            chosen[service.name] = _of_service(service.name, service.unit, stored)
            chosen[service.name].notes += [
                f"The database of {service.name} is still in the data of {database}, until that is purged."
                for database in history.databases(service, [s for s in known if s.state != "absent"])
                if database not in names
            ]
    return chosen


def remove_runtime_files(service: Runnable, layout: Layout) -> None:
    """Clear away what starting a service made, now that it is gone. Launch files hold its secrets."""
    for folder in (layout.launch(service.name), layout.all_ports / service.name):
        shutil.rmtree(folder, ignore_errors=True)
    drop_in = layout.mounts_drop_in(service.unit)
    drop_in.unlink(missing_ok=True)
    for folder in (drop_in.parent, layout.service_state(service.name)):
        with contextlib.suppress(OSError):  # One that still holds something stays.
            folder.rmdir()


def _of_service(name: str, unit: str, stored: store.Store) -> Purge:
    layout, found = stored.layout, _of_data(name, stored)
    user_files = (layout.env_file(unit), layout.overrides(name), layout.destinations(name))
    copies = [copy for path in user_files for copy in sorted(path.parent.glob(f"{path.name}.replaced-*"))]
    records = (
        *sorted(layout.saved_prompts.glob(f"*/{name}.*")),
        layout.saved_prompts / name,
        layout.usage / f"{name}.json",
    )
    found.paths += filter(os.path.lexists, (*user_files, *copies, *records, layout.service_state(name)))
    found.notes += [
        f"{path} was a link. Your file is still at {path.resolve()}." for path in user_files if path.is_symlink()
    ]
    return found


def _of_data(name: str, stored: store.Store) -> Purge:
    home = stored.layout.data_home(name)
    if problem := files.broken_link(home):
        raise PaddockError(f"{problem}. Mount its disk so that the data can be deleted, or delete the link.")
    found = Purge(list(filter(os.path.lexists, (snapshots.folder(home), home))), home)
    if home.is_symlink():
        found.target = home.resolve()
        for other in (path for path in _others(home, stored) if path.resolve().is_relative_to(found.target)):
            raise PaddockError(
                f"{home} is a link to {found.target}, which also holds {other}. Delete the link and the data yourself."
            )
    if stored.host(replaced=True).backup.repository:
        found.notes.append(f"The backups still have {name}, until they are too old to be kept.")
    return found


def _others(home: Path, stored: store.Store) -> Iterator[Path]:
    """List what a link must not lead a purge to."""
    layout = stored.layout
    yield from (layout.home, layout.shared, layout.private, layout.state, layout.share, layout.units)
    yield from (path for path in layout.data_homes.iterdir() if path != home)
    yield from (layout.expand(service.supply.models_dir) for service in stored.present())
    if repository := stored.host(replaced=True).backup.folder:
        yield layout.expand(repository)
