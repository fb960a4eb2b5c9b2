"""Vet the folders that a user mounts. An assistant may have put a link anywhere below one."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from ..errors import PaddockError
from ..layout import Layout
from ..model.mounts import Mount

# The device and inode of a vetted folder. The launcher mounts nothing else under that name.
Identity = tuple[int, int]


def private_path(mount: Mount, layout: Layout) -> Mount:
    return Mount(str(layout.private / mount.path), mount.writable)


def missing_private(mounts: Iterable[Mount], layout: Layout, where: str) -> list[Mount]:
    """Vet private mounts without changing anything, and return those that do not exist yet."""
    return [mount for mount in mounts if _walk(layout.private, mount.path, where, create=False) is None]


def make_private(mount: Mount, layout: Layout, where: str) -> Identity:
    layout.private.mkdir(mode=0o700, exist_ok=True)
    identity = _walk(layout.private, mount.path, where, create=True)
    if identity is None:
        raise PaddockError(f"{where}: {layout.private / mount.path} vanished while it was being made. Try again.")
    return identity


def vet_extra(mount: Mount, layout: Layout, where: str) -> tuple[Mount, Identity]:
    path = Path("/", *layout.expand(mount.path).parts[1:])
    refuse_exposure(path, layout, where)
    root = layout.home if path.is_relative_to(layout.home) else Path("/")
    identity = _walk(root, str(path.relative_to(root)), where, create=False)
    if identity is None:
        raise PaddockError(f"{where}: {path} does not exist. Create the folder, or take it off the list.")
    return Mount(str(path), mount.writable), identity


def refuse_exposure(path: Path, layout: Layout, where: str) -> None:
    """Refuse a mount that would show the means of leaving the sandbox, or another service's secrets."""
    real = path.resolve()
    controls = (layout.home / ".config/systemd", layout.all_overrides, layout.state, layout.share)
    system = (layout.commands, layout.run, Path("/proc"), Path("/dev"), Path("/sys"))
    for guarded in (folder.resolve() for folder in controls + system):
        if guarded.is_relative_to(real) or real.is_relative_to(guarded):
            raise PaddockError(f"{where}: mounting {path} would expose {guarded}. Choose a narrower folder.")


def refuse_if_theirs(path: Path, layout: Layout, where: str) -> None:
    """Refuse a path where assistants can write: they could swap a program or a model for a link to anything."""
    for folder in (layout.shared, layout.private, layout.data_homes):
        if path.is_relative_to(folder) or path.resolve().is_relative_to(folder.resolve()):
            raise PaddockError(f"{where}: {path} lies where assistants can write. Move it out of {folder}.")


def _walk(root: Path, relative: str, where: str, *, create: bool) -> Identity | None:
    """Descend one name at a time, following no link, and identify the folder. The root is the owner's to place."""
    try:
        current = os.open(root, os.O_PATH | os.O_DIRECTORY)
    except FileNotFoundError:
        return None
    try:
        for part in Path(relative).parts:
            root /= part
            if create and not os.access(part, os.F_OK, dir_fd=current, follow_symlinks=False):
                os.mkdir(part, 0o700, dir_fd=current)
            parent, current = current, os.open(part, os.O_PATH | os.O_NOFOLLOW, dir_fd=current)
            os.close(parent)
            mode = os.fstat(current).st_mode
            if not stat.S_ISDIR(mode):
                kind = "a symbolic link" if stat.S_ISLNK(mode) else "a file"
                raise PaddockError(f"{where}: {root} is {kind}. Put a real folder there, or take it off the list.")
        status = os.fstat(current)
    except FileNotFoundError:
        return None
    except PermissionError:
        raise PaddockError(f"{where}: {root} is closed to this account. Fix its permissions.") from None
    finally:
        os.close(current)
    return status.st_dev, status.st_ino
