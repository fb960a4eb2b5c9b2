"""The repository, through restic."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import files
from ..errors import PaddockError, redact
from ..layout import Layout
from ..model.host import Host
from ..sandbox import confined, folders

# The tags of the two passes, as released repositories have them.
TAG, FIRST_PASS = "paddock", "paddock-warm-up"
_SOME_UNREAD = 3
# What some kinds of repository need of the host, by the start of their address.
_NEEDED = {"sftp": ("~/.ssh", "/etc/passwd", "/etc/ssh/ssh_known_hosts"), "rclone": ("~/.config/rclone",)}
_ADVICE = "Check paddock_backup_repository, paddock_backup_password and paddock_backup_env."


class Repository:
    def __init__(self, host: Host, layout: Layout, *, read_only: bool = False) -> None:
        # Even to read, restic writes a lock into the repository and fills its cache.
        self.flags = ["--no-lock", "--no-cache"] if read_only else []
        self.settings, self.label, self.layout = host.backup, host.name, layout
        where = self.settings.repository
        if not where or not shutil.which("restic"):
            raise PaddockError("Set paddock_backup_repository and paddock_backup_password, and run site.yml.")
        self.folder = layout.expand(where.removeprefix("local:")) if where.startswith(("/", "~", "local:")) else None
        if self.folder:
            folders.refuse_if_theirs(self.folder, layout, "paddock_backup_repository")
        self.cache = layout.home / ".cache/paddock/restic"
        self.environment = self.settings.env | {
            "HOME": str(layout.home),
            "RESTIC_REPOSITORY": str(self.folder or where),
            "RESTIC_PASSWORD": self.settings.password,
            "RESTIC_CACHE_DIR": str(self.cache),
        }

    def call(self, *words: str) -> str:
        environment = {"PATH": os.defpath + ":/usr/local/bin", **self.environment}
        done = subprocess.run(
            ["restic", *self.flags, *words],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        return self._checked(done, words[0])

    def open_or_create(self) -> None:
        try:
            self.call("unlock")  # Only the locks of processes that are gone.
        except PaddockError as first:
            try:
                self.call("init")
            except PaddockError as second:
                raise first if "already" in str(second) else second from None

    def snapshots(self, tag: str = TAG) -> list[dict[str, Any]]:
        """List the snapshots of every host, the oldest first."""
        found: list[dict[str, Any]] = json.loads(self.call("snapshots", "--json", "--tag", tag)) or []
        return found

    def save(self, sources: Mapping[str, Path], tag: str) -> str:
        """Save each source under the path that it goes by. Return the snapshot's id."""
        files.make_folder(self.cache)
        needed = (self.layout.expand(path) for path in _NEEDED.get(self.settings.repository.partition(":")[0], ()))
        named = (Path(value) for value in self.settings.env.values() if os.path.isabs(value) and os.path.isfile(value))
        readable = {str(path): path for path in (*needed, *named) if path.exists()} | dict(sources)
        writable = {str(path): path for path in (self.cache, self.folder) if path}
        argv = ["restic", "backup", "--json", "--quiet", f"--host={self.label}", f"--tag={tag}", "/paddock"]
        done = confined.run(argv, readable, writable, "none" if self.folder else "host", self.environment)
        if tag == FIRST_PASS and done.returncode == _SOME_UNREAD:
            return ""
        return str(json.loads(self._checked(done, "backup").splitlines()[-1])["snapshot_id"])[:8]

    def forget_old(self) -> None:
        """Drop this host's first passes, and its backups that paddock_backup_keep does not cover."""
        if spare := [s["id"] for s in self.snapshots(FIRST_PASS) if s["hostname"] == self.label]:
            self.call("forget", *spare)
        if self.settings.keep:
            policy = [f"--keep-{period}={count}" for period, count in self.settings.keep.items()]
            self.call("forget", f"--host={self.label}", f"--tag={TAG}", "--keep-within=24h", *policy, "--prune")

    def _checked(self, done: subprocess.CompletedProcess[str], verb: str) -> str:
        if done.returncode:
            secrets = [value for value in (self.settings.password, *self.settings.env.values()) if len(value) >= 6]
            said = redact("\n".join(done.stderr.strip().splitlines()[-8:]), secrets)
            raise PaddockError(f"restic {verb} failed. {_ADVICE}\n{said}")
        return done.stdout
