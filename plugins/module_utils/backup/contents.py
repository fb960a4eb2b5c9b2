"""What a backup holds, and under which paths. These are the same whichever home it came from."""

import base64
from dataclasses import dataclass, field
from pathlib import Path

from .. import files
from ..layout import Layout
from ..model.runnable import INTERNAL
from ..state import history, store

FORMAT = 1
MANIFEST = "/paddock/manifest.json"
SHARED, PRIVATE = "agent-shared", "agent-private"


@dataclass
class Entry:
    unit: str
    role: str
    version: str = ""
    # Its tokens and the user's two files, by kind, in base64.
    files: dict[str, str] = field(default_factory=dict)
    # The databases that hold data of its. Released backups have this key.
    keepers: list[str] = field(default_factory=list)


@dataclass
class Manifest:
    format: int
    services: dict[str, Entry]
    # The names of the data homes and of the shared folders.
    folders: list[str]


def describe(stored: store.Store) -> Manifest:
    """Draw up the manifest. A service that was removed and not purged still has its data, and so counts."""
    layout, known = stored.layout, stored.descriptions()
    services = {}
    for name, service in known.items():
        found = {kind: files.read(path) for kind, path in files_of(name, service.unit, stored).items()}
        artefacts = stored.artefacts(name)
        services[name] = Entry(
            service.unit,
            service.role,
            artefacts.version if artefacts else "",
            {kind: base64.b64encode(raw).decode() for kind, raw in found.items() if raw is not None},
            list(history.databases(service, stored.present())),
        )
    without_data = {*INTERNAL, *(name for name, service in known.items() if service.inference)}
    homes = (path.name for path in layout.data_homes.glob("[!.]*"))
    names = sorted(
        name for name in homes if name not in without_data and (name in known or name.startswith("sandbox-"))
    )
    names += [SHARED, PRIVATE] if stored.host().backup.private else [SHARED]
    return Manifest(FORMAT, services, [name for name in names if on_host(name, layout).is_dir()])


def files_of(name: str, unit: str, stored: store.Store) -> dict[str, Path]:
    layout = stored.layout
    return {"tokens": stored.path(name, store.TOKENS), "env": layout.env_file(unit), "config": layout.overrides(name)}


def on_host(name: str, layout: Layout) -> Path:
    return {SHARED: layout.shared, PRIVATE: layout.private}.get(name) or layout.data_home(name)


def in_backup(name: str) -> str:
    return f"/paddock/{name}" if name in (SHARED, PRIVATE) else f"/paddock/data/{name}"
