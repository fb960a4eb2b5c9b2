"""A stand-in for restic, with the commands that Paddock uses. A snapshot is a plain copy in the repository's folder."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.stand_in_systemd import RefusedError


def restic(words, environment, mounts):
    """Carry out one command, and return what it prints. `mounts` has the host's paths, by those that restic sees."""
    repository = Path(environment["RESTIC_REPOSITORY"])
    verb, *operands = (word for word in words if not word.startswith("--"))
    options = dict(word.partition("=")[::2] for word in words if word.startswith("--"))
    if verb == "init":
        if (repository / "config").exists():
            raise RefusedError("Fatal: config file already exists")
        (repository / "locks").mkdir(parents=True)
        (repository / "config").write_text(environment["RESTIC_PASSWORD"])
        return ""
    _open(repository, environment, options)
    listed = [json.loads(path.read_text()) for path in sorted(repository.glob("*.json"))]
    if verb == "snapshots":
        return json.dumps([snapshot for snapshot in listed if snapshot["tags"] == operands])
    if verb == "backup":
        return _back_up(repository, listed, options, mounts)
    if verb == "dump":
        return Path(f"{repository}/{operands[0]}{operands[1]}").read_text()
    if verb == "restore":
        _copy(f"{repository}/{operands[0]}{operands[1]}", f"{options['--target']}{operands[1]}")
    elif verb == "forget":  # A policy forgets nothing here, since every snapshot is less than a day old.
        for snapshot in (snapshot for snapshot in listed if snapshot["id"] in operands):
            shutil.rmtree(repository / snapshot["id"])
            (repository / f"{snapshot['time']}.json").unlink()
    else:
        assert verb == "unlock", words
    return ""


def _open(repository, environment, options):
    """Check the password and, as restic does even to read, take a lock and fill the cache."""
    if not (repository / "config").exists():
        raise RefusedError("Fatal: unable to open config file")
    if (repository / "config").read_text() != environment["RESTIC_PASSWORD"]:
        raise RefusedError("Fatal: wrong password or no key found")
    if "--no-lock" not in options:
        (repository / "locks/last").write_bytes(os.urandom(8))
    if "--no-cache" not in options:
        Path(environment["RESTIC_CACHE_DIR"]).mkdir(parents=True, exist_ok=True)
        Path(environment["RESTIC_CACHE_DIR"], "index").write_bytes(os.urandom(8))


def _back_up(repository, listed, options, mounts):
    name, number = os.urandom(32).hex(), 1 + max((snapshot["number"] for snapshot in listed), default=0)
    for inside, outside in mounts.items():
        if inside.startswith("/paddock/"):
            _copy(os.path.realpath(outside), f"{repository}/{name}{inside}")
    snapshot = {"id": name, "short_id": name[:8], "hostname": options["--host"], "tags": [options["--tag"]]}
    snapshot |= {"number": number, "time": f"2030-01-01T00:00:00.{number:06}Z"}
    (repository / f"{snapshot['time']}.json").write_text(json.dumps(snapshot))
    return json.dumps({"message_type": "summary", "snapshot_id": name})


def _copy(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    subprocess.check_call(["cp", "-aT", source, target])
