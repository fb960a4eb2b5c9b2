"""Copies of data that lie aside: beside their folder, so that putting one back is a rename."""

import os
import subprocess
import time
from collections.abc import Container
from pathlib import Path

from .. import files
from ..errors import PaddockError
from ..install import download
from ..sandbox import confined
from .journal import PARTIAL, Swap

# The reason for a copy is the end of its name. No kind but these and PARTIAL is ever deleted unasked.
UPGRADE, STAGED = "before-upgrade", "staged"
# What STAGED was called by releases that did not clear it away after a kill.
_ABANDONED = "incoming"


def folder(home: Path) -> Path:
    return home.resolve().parent / ".paddock-kept" / home.name  # Released hosts have this name.


def new_path(home: Path, reason: str) -> Path:
    return folder(home) / f"{time.strftime('%Y%m%dT%H%M%S')}.{os.urandom(6).hex()}.{reason}"


def listing(home: Path) -> list[Path]:
    return sorted(path for path in folder(home).glob("*.*.*") if path.suffix[1:] not in (PARTIAL, STAGED, _ABANDONED))


def unneeded(home: Path, needed: Container[str]) -> list[Path]:
    """List the snapshots from upgrades that no release needs."""
    found = (path for reason in (UPGRADE, PARTIAL) for path in folder(home).glob(f"*.{reason}"))
    return [path for path in found if str(path) not in needed]


def abandoned(home: Path) -> list[Path]:
    return list(folder(home).glob(f"*.{_ABANDONED}"))


def movable(home: Path) -> bool:
    return not os.path.ismount(home.resolve()) and os.access(download.nearest(home.resolve().parent), os.W_OK)


def require_movable(home: Path) -> None:
    if not movable(home):
        raise PaddockError(f"{home} cannot be renamed, and so not be set aside. See docs/operations.md.")


def swap(home: Path, reason: str) -> Swap:
    return Swap(str(home.resolve()), str(new_path(home, reason)), str(new_path(home, "failed")))


def size(path: Path) -> int:
    """Measure a folder on disk, following no link."""
    done = subprocess.run(["du", "-sB1", "--", path], capture_output=True, check=False)
    return int(done.stdout.split()[0]) if done.stdout else 0


def copy(source: Path, target: Path) -> None:
    """Copy a folder, which gets its name only when it is whole. On Btrfs and XFS it shares the source's blocks."""
    partial = target.with_suffix(f".{PARTIAL}")
    files.make_folder(partial)
    done = confined.run(["cp", "-aT", "--reflink=auto", "/from", "/to"], {"/from": source}, {"/to": partial})
    if done.returncode:
        cause = done.stderr.strip().splitlines()[0][:300].replace("/from", str(source))
        raise PaddockError(f"{source} could not be copied aside: {cause}. Free some space, or mend that file.")
    subprocess.run(["sync", "--file-system", partial], check=True)
    partial.replace(target)
    files.sync_folders([target])


def replace(swap: Swap, incoming: Path) -> None:
    """Set a folder aside, and move the incoming one into its place."""
    files.make_folder(Path(swap.home))
    files.move_folder(swap.home, swap.saved)
    files.move_folder(incoming, swap.home)
    files.sync_folders([Path(swap.home), incoming])
