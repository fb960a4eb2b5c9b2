"""Programs that the user supplies by path."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from ..errors import PaddockError
from ..layout import Layout
from ..sandbox import folders


def find(given: str, layout: Layout, where: str) -> Path:
    path = layout.expand(given)
    if not (os.path.isfile(path) and os.access(path, os.R_OK | os.X_OK)):
        raise PaddockError(f"{where}: {path} is not a program that {layout.user} can run. Check its path and mode.")
    folders.refuse_if_theirs(path, layout, where)
    # A virtual environment's python is a link, and knows its environment only by where that link lies.
    return path.parent.resolve() / path.name if (path.parent.parent / "pyvenv.cfg").is_file() else path.resolve()


def surroundings(program: Path, layout: Layout, where: str) -> list[Path] | None:
    """Return the folders to mount for a program that works only where it is, or None if it can be copied."""
    root = program.parent.parent
    if (root / "pyvenv.cfg").is_file():
        home = re.search(r"^home\s*=\s*(.+?)\s*$", (root / "pyvenv.cfg").read_text(), re.MULTILINE)
        found = [root, *([Path(home[1]).parent] if home else [])]
    elif (root / "conda-meta").is_dir():
        found = [root]
    elif program.is_relative_to("/usr"):
        found = []
    else:
        return None
    found = [folder for folder in found if folder != Path("/") and not folder.resolve().is_relative_to("/usr")]
    for folder in found:
        if not folder.is_relative_to(layout.programs):
            folders.refuse_exposure(folder, layout, where)
    return found


def parts(program: Path) -> list[Path]:
    """List the program, and the shared libraries beside it."""
    libraries = (path for path in program.parent.iterdir() if re.search(r"\.so(\.\d+)*$", path.name))
    return [program, *sorted(path for path in libraries if path.is_file())]


def companions(program: Path, patterns: list[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in program.parent.glob(pattern) if path.is_file())


def stamp(path: Path) -> str:
    status = path.stat()
    return f"{path.name} {status.st_size} {status.st_mtime_ns}"


def copy(program: Path, prefix: Path, others: list[Path]) -> None:
    prefix.mkdir(exist_ok=True)
    for path in others:
        target = Path(os.path.normpath(prefix / path.relative_to(program.parent)))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    for path in parts(program):
        real = path.resolve()
        if real != path and real.parent == program.parent:
            (prefix / path.name).symlink_to(real.name)
        else:
            shutil.copyfile(path, prefix / path.name)
            (prefix / path.name).chmod(0o755)
