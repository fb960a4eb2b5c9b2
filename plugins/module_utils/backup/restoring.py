"""Bring data back from a backup. What is there now is set aside, and comes back if a service does not start."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import files
from ..deploy.reconcile import reconcile
from ..deploy.request import Request
from ..errors import PaddockError, suggestion
from ..model import schema, text
from ..state import deletion, history, snapshots
from ..state.store import Store
from . import contents
from .contents import Manifest
from .restic import Repository


def restore(names: Sequence[str], stored: Store, *, source: str, snapshot: str, check: bool) -> dict[str, Any]:
    layout, repository = stored.layout, Repository(stored.host(), stored.layout, read_only=check)
    found = _find(repository, source or repository.label, snapshot)
    manifest = _manifest(repository, found["id"])
    chosen = _choose(names, manifest, stored)
    request = Request(check=check, reason="before-restore")
    for name in chosen & manifest.services.keys():
        entry = manifest.services[name]
        paths = contents.files_of(name, entry.unit, stored)
        request.restored |= {paths[kind]: base64.b64decode(entry.files[kind]) for kind in paths.keys() & entry.files}
    stages: list[Path] = []
    try:
        for name in sorted(chosen.intersection(manifest.folders)):
            home = contents.on_host(name, layout)
            snapshots.require_movable(home)
            stages.append(snapshots.new_path(home, snapshots.INCOMING))
            request.incoming[home] = Path(f"{stages[-1]}{contents.in_backup(name)}")
            if not check:
                files.make_folder(stages[-1])
                repository.call("restore", found["id"], f"--target={stages[-1]}", "--include", contents.in_backup(name))
        result = reconcile(request, layout)
    finally:
        deletion.delete(stages)
    if request.restored and not check:
        reconcile(Request(), layout)  # An env file may have brought a key that the switchboard has to add.
    return {
        "changed": result["changed"],
        "snapshot": found["short_id"],
        "time": found["time"],
        "restored": sorted(chosen),
        "steps": result["steps"],
        "aside": result["aside"] + result["kept"],
        "notes": result["notes"] + _notes(chosen, manifest, stored),
    }


def _find(repository: Repository, host: str, snapshot: str) -> dict[str, Any]:
    listed = repository.snapshots()
    matching = [s for s in listed if (s["id"].startswith(snapshot) if snapshot else s["hostname"] == host)]
    if snapshot and len(matching) != 1:
        raise PaddockError(f"{snapshot[:64]} names no one backup. See paddock backup --list.")
    if not matching:
        raise PaddockError(
            f"The repository has no backup of {host}. {suggestion(host, {s['hostname'] for s in listed})}"
        )
    return matching[-1]


def _manifest(repository: Repository, snapshot: str) -> Manifest:
    raw = json.loads(repository.call("dump", snapshot, contents.MANIFEST))
    if raw.get("format", 0) > contents.FORMAT:
        raise PaddockError("This backup was made by a newer Paddock. Upgrade the collection, and run site.yml.")
    manifest = schema.load(Manifest, raw, "The backup's manifest")
    for name in (*manifest.folders, *manifest.services, *(entry.unit for entry in manifest.services.values())):
        text.check_name(name.removeprefix("sandbox-"), "The backup's manifest")
    return manifest


def _choose(names: Sequence[str], manifest: Manifest, stored: Store) -> set[str]:
    """Resolve the names to restore, and add the databases that hold their data."""
    known = {name: name for name in manifest.folders}
    known |= {alias: name for name, entry in manifest.services.items() for alias in (name, entry.role, entry.unit)}
    for name in set(names) - known.keys():
        raise PaddockError(f"This backup has nothing called {name}. {suggestion(name, set(known.values()))}")
    named = {known[name] for name in names or known}
    databases = {database for name in named & manifest.services.keys() for database in manifest.services[name].keepers}
    services = stored.present()
    for service in (service for service in services if service.name not in named):
        for database in history.databases(service, services).keys() & databases - named:
            raise PaddockError(
                f"{database} also has the data of {service.name} here, which would be set aside too. "
                f"If that is what you want, name {database} as well."
            )
    return named | databases


def _notes(chosen: set[str], manifest: Manifest, stored: Store) -> list[str]:
    notes = []
    for name in sorted(chosen & manifest.services.keys() & set(manifest.folders)):
        entry, here = manifest.services[name], stored.artefacts(name)
        if here is None and entry.version:
            notes.append(f"{name} is not installed here. Its data is in place for when you list {entry.role}.")
        elif here and entry.version not in ("", here.version):
            notes.append(f"The data of {name} is from version {entry.version}, and this host has {here.version}.")
    return notes
