"""Watch each step by which Paddock changes the disk or the services, and kill it just before one."""

import contextlib
import itertools
import os
from dataclasses import dataclass

import pytest

# For each call of `os` that changes the disk: the step's kind, and which arguments are its path and its source.
_CALLS = {
    "replace": ("rename", 1, 0),
    "rename": ("rename", 1, 0),
    "link": ("link", 1, 0),
    "symlink": ("link", 1, None),
    "unlink": ("delete", 0, None),
    "rmdir": ("delete", 0, None),
    "mkdir": ("mkdir", 0, None),
}


class Killed(BaseException):
    """Stands for SIGKILL. Every later step raises it again, so no `finally` can tidy up."""


@dataclass(frozen=True)
class Step:
    # create, sync, rename, link, delete, mkdir, or the name of a program.
    kind: str
    path: str
    source: str = ""


class Steps:
    def __init__(self):
        self._taken, self._fatal, self._dead = None, None, False

    def note(self, kind, path, source=""):
        if self._taken is not None:
            step = Step(kind, str(path), str(source))
            self._dead = self._dead or self._fatal(step)
            if self._dead:
                raise Killed
            self._taken.append(step)

    @contextlib.contextmanager
    def watched(self, fatal=lambda step: False):
        """Yield the list of the steps taken. The block ends just before the first step that is `fatal`."""
        self._taken, self._fatal, self._dead = [], fatal, False
        try:
            with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
                for name, meaning in _CALLS.items():
                    patch.setattr(os, name, self._noting(getattr(os, name), *meaning))
                patch.setattr(os, "open", self._opening(os.open))
                patch.setattr(os, "fsync", lambda number: self.note("sync", os.readlink(f"/proc/self/fd/{number}")))
                yield self._taken
        finally:
            self._taken = None

    def kill_at_each(self, work, counts=lambda step: True):
        """Kill `work` before the first step that counts, then before the second and so on, until it gets to its end.

        Yield the steps taken after each kill.
        """
        for fatal in itertools.count():
            numbers = itertools.count()
            with self.watched(
                lambda step, fatal=fatal, numbers=numbers: counts(step) and next(numbers) == fatal
            ) as taken:
                work()
            if not self._dead:
                return
            yield taken

    @contextlib.contextmanager
    def elsewhere(self):
        """What happens in this block is another process's doing, which is neither watched nor killed."""
        taken, self._taken = self._taken, None
        try:
            yield
        finally:
            self._taken = taken

    def _noting(self, call, kind, path, source):
        def noted(*arguments, **options):
            if kind != "delete" or "dir_fd" in options or os.path.lexists(arguments[0]):
                self.note(kind, arguments[path], "" if source is None else arguments[source])
            return call(*arguments, **options)

        return noted

    def _opening(self, call):
        def noted(path, flags, *rest, **options):
            if flags & os.O_CREAT:
                self.note("create", path)
            return call(path, flags, *rest, **options)

        return noted
