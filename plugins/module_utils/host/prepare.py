"""Runs before every start, outside the sandbox, so that any restart honours the user's files."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import json
import marshal
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from .. import files
from ..audit import gate
from ..errors import PaddockError, explain
from ..layout import Layout
from ..model import mounts, trees
from ..model.mounts import Mount
from ..model.runnable import SWITCHBOARD, Runnable
from ..plan import pooling
from ..plan.sources import short_hash
from ..render import bwrap_args, switchboard, units
from ..sandbox import folders, launch, session
from ..state import store, userfiles
from ..system import devices
from ..system.hardware import detect
from ..system.info import System
from ..system.systemd import Manager


def main(arguments: list[str]) -> int:
    try:
        _prepare(arguments[0], store.Store(Layout.of()), System.detect())
    except (PaddockError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 78
    return 0


def vet_mounts(service: Runnable, choices: userfiles.Choices, layout: Layout) -> list[Mount]:
    """Refuse a bad list without changing anything. Return the private folders that are still to be made."""
    where = f"{service.role}_private_mounts"
    for mount in mounts.extra(service.extra_mounts, f"{service.role}_extra_mounts"):
        folders.vet_extra(mount, layout, f"{service.role}_extra_mounts")
    for path in map(Path, service.sockets):
        folders.refuse_if_theirs(path, layout, f"The socket in the settings of {service.role}")
        if not path.is_socket():
            raise PaddockError(f"{service.name} is to use {path}, which is not a socket. Start what serves it.")
    missing = folders.missing_private(mounts.private(service.private_mounts, where), layout, where)
    return missing + folders.missing_private(choices.mounts, layout, choices.mounts_place)


def fill(service: Runnable, environment: dict[str, str], choices: userfiles.Choices, layout: Layout) -> launch.Contents:
    """Make the folders that the sandbox mounts, and lay the user's choices over the managed values."""
    vet_mounts(service, choices, layout)
    own = bwrap_args.own_folders(service.name, layout, shared=service.sees_shared)
    for mount in (*own, *bwrap_args.plumbing(service, layout).values(), *units.launcher_mounts(service, layout)):
        files.make_folder(layout.expand(mount.path))
    where = f"{service.role}_extra_mounts"
    listed = dict(folders.vet_extra(mount, layout, where) for mount in mounts.extra(service.extra_mounts, where))
    where = f"{service.role}_private_mounts"
    for mount in mounts.combine(mounts.private(service.private_mounts, where) + choices.mounts, where):
        listed[folders.private_path(mount, layout)] = folders.make_private(mount, layout, where)
    environment = environment | choices.environment
    config = trees.revealed(trees.overlay(service.config, choices.config, service.config_lists), environment)
    environment = trees.revealed(service.derived, environment) | environment
    return launch.Contents(environment, config, listed, [*itertools.chain(*card_nodes(service))])


def card_nodes(service: Runnable) -> list[list[str]]:
    return devices.nodes(detect(), service.backend, service.cards) if service.cards else []


def stored_environment(name: str, stored: store.Store) -> dict[str, str]:
    parts = (stored.environment(name, file) for file in (store.MANAGED, store.TOKENS, store.SECRETS))
    return {variable: value for part in parts for variable, value in part.items()}


def full_environment(service: Runnable, stored: store.Store) -> dict[str, str]:
    """The stored values, under those of the user's env file."""
    return stored_environment(service.name, stored) | userfiles.read(service, stored.layout).environment


def sweep(service: Runnable, layout: Layout) -> None:
    """Clear away what starting a service made, now that it is gone. Launch files hold its secrets."""
    for folder in (layout.launch(service.name), layout.all_ports / service.name):
        shutil.rmtree(folder, ignore_errors=True)
    drop_in = layout.mounts_drop_in(service.unit)
    drop_in.unlink(missing_ok=True)
    for folder in (drop_in.parent, layout.service_state(service.name)):
        with contextlib.suppress(OSError):  # One that still holds something stays.
            folder.rmdir()


def make_grant_folders(layout: Layout) -> None:
    """These are never deleted: a sandbox that has one mounted would be cut off for good."""
    for holder, capability in switchboard.granted_in(layout.switchboard_config.read_text()):
        files.make_folder(layout.all_grants / holder / capability)
    if not (layout.all_grants / pooling.DRAINING).exists():
        files.write(layout.all_grants / pooling.DRAINING, b"", durable=False)


def fingerprint(service: Runnable, environment: dict[str, str], layout: Layout, system: System, code: str) -> str:
    """Changes when anything of Paddock's that the service started with does."""
    parts = (dataclasses.asdict(service), sorted(environment.items()), units.render(service, layout, system))
    return short_hash(code, files.as_json(parts).decode())


def choices_fingerprint(choices: userfiles.Choices) -> str:
    return short_hash(repr((sorted(choices.environment.items()), choices.mounts, choices.config)))


def started_with(name: str, layout: Layout) -> tuple[str, str]:
    """Both fingerprints, as they were at the service's last start."""
    managed, _, chosen = (files.read(layout.launch(name) / "fingerprints") or b"").decode().partition(" ")
    return managed, chosen


def lost_a_folder(name: str, layout: Layout) -> bool:
    """A sandbox keeps the folder that it started with, even if that is deleted and another is made in its place."""
    marks = json.loads(files.read(layout.launch(name) / "folders") or "{}")
    return any(repr(session.place_mark(path)) != mark for path, mark in marks.items())


def _prepare(name: str, stored: store.Store, system: System) -> None:
    layout, service = stored.layout, stored.runnable(name)
    environment = stored_environment(name, stored) | json.loads(files.read(layout.trial(name)) or "{}")
    for path in (layout.trial(name), layout.pause_mark(name)):
        path.unlink(missing_ok=True)
    if name == SWITCHBOARD:
        make_grant_folders(layout)
    choices = userfiles.Choices() if service.internal else userfiles.read(service, layout)
    contents = fill(service, environment, choices, layout)
    open_fence(service, contents.listed, layout)
    plan = launch.build(service, contents, layout, system)
    gate.require(service, contents, plan, layout)
    files.write(layout.launch(name) / "service", marshal.dumps(plan), durable=False)
    mounted = (*bwrap_args.own_folders(name, layout, shared=service.sees_shared), *contents.listed)
    marks = {mount.path: repr(session.place_mark(mount.path)) for mount in mounted}
    files.write(layout.launch(name) / "folders", files.as_json(marks), durable=False)
    managed = fingerprint(service, environment, layout, system, layout.code.readlink().name)
    files.write(
        layout.launch(name) / "fingerprints", f"{managed} {choices_fingerprint(choices)}".encode(), durable=False
    )


def open_fence(service: Runnable, listed: Iterable[Mount], layout: Layout) -> None:
    """Keep the unit's BindPaths= in step. After a reload, the start under way uses the new ones."""
    path, listed = layout.mounts_drop_in(service.unit), list(listed) if System.detect().unit_namespaces else []
    wanted = units.mounts_drop_in(listed, layout).encode() if listed else None
    if files.read(path) == wanted:
        return
    if wanted is None:
        path.unlink()
    else:
        files.write(path, wanted, 0o644)
    Manager(layout).call("daemon-reload")
