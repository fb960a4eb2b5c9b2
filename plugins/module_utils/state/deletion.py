"""Delete folders that an assistant may have filled with links, or closed with chmod."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ..errors import PaddockError


def delete(paths: Iterable[Path]) -> None:
    """Delete whichever of these exist. Neither command follows a link that it finds on the way down."""
    for path in filter(os.path.lexists, paths):
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
            continue
        subprocess.run(["chmod", "-R", "u+rwX", "--", path], capture_output=True, check=False)
        done = subprocess.run(["rm", "-rf", "--one-file-system", "--", path], capture_output=True, check=False)
        if done.returncode:
            raise PaddockError(f"Could not delete all of {path}: {done.stderr.decode(errors='replace')[:500]}")
