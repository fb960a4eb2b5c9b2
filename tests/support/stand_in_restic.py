"""A stand-in for restic, with the commands that Paddock uses. A snapshot is a plain copy in the repository's folder.

Each snapshot counts as two days younger than the one before. A file called UNREADABLE cannot be read.
The fleet's test_backup.py and test_backup_faults.py run the real program.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.stand_in_systemd import RefusedError

UNREADABLE = "of another account"


class SomeUnreadError(RefusedError):
    status = 3


def restic(words, environment, mounts):
    """Carry out one command, and return what it prints. `mounts` has the host's paths, by those that restic sees."""
    repository = Path(environment["RESTIC_REPOSITORY"])
    verb, *operands = (word for word in words if not word.startswith("--"))
    options = dict(word.partition("=")[::2] for word in words if word.startswith("--"))
    tags = [word.removeprefix("--tag=") for word in words if word.startswith("--tag=")]
    if verb == "version":
        return "restic 0.18.0 compiled with go1.24.4 on linux/amd64"
    if verb == "init":
        if (repository / "config").exists():
            raise RefusedError("Fatal: config file already exists")
        (repository / "locks").mkdir(parents=True)
        (repository / "config").write_text(environment["RESTIC_PASSWORD"])
        return ""
    _open(repository, environment, options)
    listed = [json.loads(path.read_text()) for path in sorted(repository.glob("*.json"))]
    named = [snapshot for snapshot in listed if snapshot["id"].startswith(tuple(operands))]
    if verb == "backup":
        return _back_up(repository, listed, options["--host"], tags, mounts)
    if verb == "dump":
        path = Path(f"{repository}/{operands[0]}{operands[1]}")
        return "" if path.is_dir() else path.read_text()
    if verb == "restore" and os.path.exists(source := f"{repository}/{operands[0]}{options['--include']}"):
        _copy(source, f"{options['--target']}{options['--include']}")
    elif verb == "tag":  # As with the real one, the snapshot gets a new id.
        (snapshot,), name = named, os.urandom(32).hex()
        (repository / snapshot["id"]).rename(repository / name)
        _write(repository, snapshot | {"id": name, "tags": options["--set"].split(",")})
    elif verb == "forget":
        group = [s for s in listed if s["hostname"] == options.get("--host") and set(tags) <= set(s["tags"])]
        for snapshot in named + group[: -sum(int(n) for o, n in options.items() if n.isdigit() and "keep" in o)]:
            (repository / f"{snapshot['time']}.json").unlink()
            shutil.rmtree(repository / snapshot["id"])
    else:
        assert verb in ("unlock", "cat", "check", "restore", "snapshots", "stats"), words
    return json.dumps(listed if verb == "snapshots" else {"total_size": 1000})


def _open(repository, environment, options):
    """Check the password and, as restic does even to read, take a lock and fill the cache."""
    if not (repository / "config").exists():
        raise RefusedError("Fatal: unable to open config file\nIs there a repository at the following location?")
    if (repository / "config").read_text() != environment["RESTIC_PASSWORD"]:
        raise RefusedError("Fatal: wrong password or no key found")
    if "--no-lock" not in options:
        (repository / "locks/last").write_bytes(os.urandom(8))
    if "--no-cache" not in options:
        Path(environment["RESTIC_CACHE_DIR"]).mkdir(parents=True, exist_ok=True)
        Path(environment["RESTIC_CACHE_DIR"], "index").write_bytes(os.urandom(8))


def _back_up(repository, listed, host, tags, mounts):
    name, number = os.urandom(32).hex(), 1 + max((snapshot["number"] for snapshot in listed), default=0)
    for inside, outside in mounts.items():
        if inside.startswith("/paddock/"):
            _copy(os.path.realpath(outside), f"{repository}/{name}{inside}")
    errors = []
    for path in list((repository / name).rglob(UNREADABLE)):
        path.unlink()
        errors.append({"message_type": "error", "item": f"/{path.relative_to(repository / name)}"})
    time = f"2030-01-01T00:00:00.{number:06}Z"
    _write(repository, {"id": name, "hostname": host, "tags": tags, "number": number, "time": time})
    summary = json.dumps({"message_type": "summary", "snapshot_id": name})
    if errors:
        raise SomeUnreadError("\n".join(json.dumps(error, separators=(",", ":")) for error in errors), printed=summary)
    return summary


def _write(repository, snapshot):
    (repository / f"{snapshot['time']}.json").write_text(json.dumps(snapshot))


def _copy(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    subprocess.check_call(["cp", "-aT", source, target])
