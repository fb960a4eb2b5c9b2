"""The list of what an installed folder holds, by which a lost file is noticed. Writing it marks the folder complete."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path

from .. import files
from ..model import schema


def write(listing: Path) -> None:
    """List the folder that `listing` lies in, once all of it is on the disk."""
    root, names = listing.parent, {}
    for folder, folders, others in os.walk(root):
        folders[:] = [name for name in folders if name != "__pycache__"]  # Python does without.
        names[os.path.relpath(folder, root)] = sorted({*folders, *others} - {listing.name})
    subprocess.run(["sync", "--file-system", root], check=True)
    files.write(listing, json.dumps(names).encode())


def is_blank(listing: Path) -> bool:
    """Tell whether it is the empty mark with which earlier releases called a folder complete."""
    return listing.is_file() and not listing.stat().st_size


def missing(listing: Path) -> Path | None:
    """Return one listed path that is gone, or the list itself if that is gone or damaged."""
    names = {} if is_blank(listing) else schema.read(dict[str, list[str]], listing)
    if names is None:
        return listing
    root = str(listing.parent)  # With thousands of folders, making a Path of each takes as long as reading them.
    for folder, listed in names.items():
        try:
            gone = set(listed).difference(os.listdir(f"{root}/{folder}"))
        except OSError:
            return listing.parent / folder
        if gone:
            return listing.parent / folder / min(gone)
    return None
