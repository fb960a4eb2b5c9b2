"""Run restic on the repository.

Whatever takes a lock runs confined, as process 2 of a host name that is this account's alone. restic calls a lock
stale at once if its host name is the present one and its process is gone, so `_unlock` can tell ours from any other.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .. import files
from ..errors import PaddockError, redact
from ..layout import Layout
from ..model.host import Host
from ..plan.sources import short_hash
from ..sandbox import confined, folders
from ..system import commands
from . import backends, causes

T = TypeVar("T")

_SOME_UNREAD = 3
# Any lock that is not renewed lapses after 30 minutes.
_LOCK_SECONDS, _LOCK_PAUSE = 35 * 60, 10
_SPARSE_SINCE = (0, 15)
_DIG_HOLES = 'for f; do t=$(stat -c %y "$f"); fallocate --dig-holes "$f"; touch -d "$t" "$f"; done'


class Repository:
    def __init__(self, host: Host, layout: Layout, *, read_only: bool = False) -> None:
        self.flags = ["--no-cache"] if read_only else []
        self.settings, self.label, self.layout = host.backup, host.name, layout
        if not self.settings.repository or not shutil.which("restic"):
            raise PaddockError("Set paddock_backup_repository and paddock_backup_password, and run site.yml.")
        self.folder = layout.expand(self.settings.folder) if self.settings.folder else None
        if self.folder:
            folders.refuse_if_theirs(self.folder, layout, "paddock_backup_repository")
        self.cache = layout.home / ".cache/paddock/restic"
        self.environment = self.settings.env | {
            "HOME": str(layout.home),
            "RESTIC_REPOSITORY": str(self.folder or self.settings.repository),
            "RESTIC_PASSWORD": self.settings.password,
            "RESTIC_CACHE_DIR": str(self.cache),
        }

    def read(self, *words: str) -> str:
        """Run a command that needs no lock, and return what it prints."""
        return self._checked(self._unconfined(*words, "--no-lock", *self.flags), words[0])

    def write(self, *words: str) -> None:
        """Run a command that takes a lock, waiting for any that is in its way."""
        self.patiently(lambda: self._checked(self._confined(["restic", *words]), words[0]))

    def create(self) -> None:
        self._checked(self._unconfined("init"), "init")

    def snapshots(self) -> list[dict[str, Any]]:
        """List the snapshots of every host, the oldest first."""
        found: list[dict[str, Any]] = json.loads(self.read("snapshots", "--json")) or []
        return found

    def save(self, sources: Mapping[str, Path], tags: list[str], timeout: float | None) -> tuple[str, list[str]]:
        """Save each source under the path that it goes by. Return the snapshot's id, and what could not be read."""
        argv = ["restic", "backup", "--json", "--quiet", f"--host={self.label}", *(f"--tag={tag}" for tag in tags)]
        done = self._confined([*argv, "/paddock"], sources, timeout=timeout)
        if done.returncode != _SOME_UNREAD:
            self._checked(done, "backup")
        unread = [json.loads(item) for item in re.findall(r'"item":("(?:[^"\\]|\\.)*")', done.stderr)]
        snapshot = str(json.loads(done.stdout.splitlines()[-1])["snapshot_id"])[:8]
        return snapshot, list(dict.fromkeys(unread or ["/paddock"])) if done.returncode else []

    def restore(self, snapshot: str, path: str, target: Path) -> None:
        """Restore one path of a snapshot below `target`. Unconfined, since files may be of another host's account."""
        version = tuple(map(int, re.findall(r"\d+", self.read("version"))[:2]))
        sparse = ["--sparse"] if version >= _SPARSE_SINCE else []
        files.make_folder(target)
        self.read("restore", snapshot, f"--target={target}", f"--include={path}", *sparse)
        if not sparse:
            argv = ["find", "/to", "-type", "f", "-size", "+1024k", "-exec", "sh", "-c", _DIG_HOLES, "sh", "{}", "+"]
            confined.run(argv, {}, {"/to": target})

    def read_through(self, snapshot: str, path: str) -> None:
        """Decrypt and verify all that lies under a path of a snapshot, and keep none of it."""
        script = 'exec restic dump --no-lock "$@" >/dev/null'
        self._checked(self._confined(["sh", "-c", script, "sh", snapshot, path]), "dump")

    def patiently(self, work: Callable[[], T]) -> T:
        """Repeat some work while a lock is in its way, and clear the stale ones. The caller has to be alone."""
        deadline, pause = time.monotonic() + _LOCK_SECONDS, 0
        while True:
            try:
                return work()
            except causes.LockedError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(pause)
            self._unlock()
            pause = _LOCK_PAUSE

    def _unlock(self) -> None:
        """Clear the locks of dead processes: those that ran in the open, and ours, whose number `env` uses up."""
        self._checked(self._unconfined("unlock"), "unlock")
        self._checked(self._confined(["sh", "-c", "env true; restic unlock"], as_first_process=True), "unlock")

    def _unconfined(self, *words: str) -> subprocess.CompletedProcess[str]:
        environment = {"PATH": os.defpath + ":/usr/local/bin", **self.environment}
        return commands.capture(["setpriv", "--pdeathsig=KILL", "restic", *words], env=environment)

    def _confined(
        self, argv: list[str], sources: Mapping[str, Path] | None = None, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        files.make_folder(self.cache)
        return confined.run(
            argv,
            backends.readable(self.settings, self.layout) | dict(sources or {}),
            backends.writable(self.settings, self.layout) | {str(self.cache): self.cache},
            "none" if self.folder else "host",
            self.environment,
            hostname=f"paddock-{short_hash(os.uname().nodename, self.label, self.layout.user)}",
            **options,
        )

    def _checked(self, done: subprocess.CompletedProcess[str], verb: str) -> str:
        if done.returncode:
            secrets = [value for value in (self.settings.password, *self.settings.env.values()) if len(value) >= 6]
            secrets += re.findall(r"://[^/:]*:([^/]+)@", self.settings.repository)
            raise causes.error(verb, redact(done.stderr, secrets))
        return done.stdout
