"""`make sanity`: put the collection, as its archive installs, through Ansible's own checks."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .common import ROOT, run, say

# ansible-test would download a script for this from a site of its own. PyPI has the same pip.
_BOOTSTRAP = """\
import subprocess, sys
subprocess.run([sys.executable, "-m", "ensurepip"], check=True)
subprocess.run([sys.executable, "-m", "pip", "install", *(word for word in sys.argv[1:] if "==" in word)], check=True)
"""
_BOOTSTRAP_PLACE = ".ansible/test/cache/get_pip_24_2.py"


def build(folder: Path) -> Path:
    run("ansible-galaxy", "collection", "build", "--output-path", folder, ROOT)
    (archive,) = folder.glob("*.tar.gz")
    return archive


def install(folder: Path) -> Path:
    """Build the archive, and install it in a folder of collections."""
    run("ansible-galaxy", "collection", "install", "--force", "--collections-path", folder, build(folder))
    return folder / "ansible_collections/paddock/stack"


def _import_as_galaxy(folder: Path) -> int:
    """Run galaxy-importer on the archive in a folder, where it also leaves its result."""
    say("Running galaxy-importer")
    (archive,) = folder.glob("*.tar.gz")
    isolated = ["uv", "run", "--quiet", "--system-certs", "--isolated", "--no-project", "--python", sys.executable]
    argv = [*isolated, f"--with-requirements={ROOT}/requirements/importer.txt", "python", "-m", "galaxy_importer.main"]
    environment = os.environ | {"PYTHONPATH": ""}
    return subprocess.run(
        [*argv, archive], cwd=folder, env=environment, stdin=subprocess.DEVNULL, check=False
    ).returncode


def main() -> int:
    with tempfile.TemporaryDirectory() as place:
        home = Path(place)
        collection = install(home)
        shutil.copytree(ROOT / "tests/sanity", collection / "tests/sanity")
        shutil.copy(ROOT / "tests/config.yml", collection / "tests")
        (home / _BOOTSTRAP_PLACE).parent.mkdir(parents=True)
        (home / _BOOTSTRAP_PLACE).write_text(_BOOTSTRAP)
        environment = os.environ | {"HOME": place, "ANSIBLE_COLLECTIONS_PATH": place, "PYTHONPATH": ""}
        python = "{}.{}".format(*sys.version_info)
        statuses = [_import_as_galaxy(home)]
        for argv in (
            ["antsibull-docs", "lint-collection-docs", "--plugin-docs", "."],
            ["ansible-test", "sanity", "--local", "--python", python],
        ):
            say(f"Running {argv[0]}")
            done = subprocess.run(argv, cwd=collection, env=environment, stdin=subprocess.DEVNULL, check=False)
            statuses.append(done.returncode)
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
