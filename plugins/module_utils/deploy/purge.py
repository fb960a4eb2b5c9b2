"""Find what a purge deletes, and clear away what a removed service leaves."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..layout import Layout
from ..model.description import Service
from ..model.runnable import Runnable
from ..state import snapshots, store


def select(names: Iterable[str], known: Sequence[Service], layout: Layout) -> dict[str, list[Path]]:
    """Map each named service to the paths that are its own."""
    chosen = {}
    for name in names:
        if re.fullmatch(r"sandbox-[a-z0-9-]+", name) and layout.data_home(name).is_dir():
            chosen[name] = [p for p in (layout.data_home(name), snapshots.folder(layout.data_home(name))) if p.exists()]
            continue
        service = store.find(name, known)
        user_files = (layout.env_file(service.unit), layout.overrides(service.name))
        copies = [copy for path in user_files for copy in sorted(path.parent.glob(f"{path.name}.replaced-*"))]
        paths = (layout.data_home(service.name), *user_files, *copies, layout.service_state(service.name))
        paths += (snapshots.folder(layout.data_home(service.name)),)
        chosen[service.name] = [path for path in paths if os.path.lexists(path)]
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
