"""The journal, killed before each of its calls on the file system, and again while it recovers."""

import itertools
import os
import shutil
import sys
from pathlib import Path

from plugins.module_utils import files
from plugins.module_utils.state import journal, snapshots
from plugins.module_utils.state.changes import Changes, File, Link

KILLED = 9


def lay_out(layout):
    shutil.rmtree(layout.home)
    for name in ("edited", "deleted", "data/memory", "restored/memory", "incoming/memory"):
        files.write(layout.home / "own" / name, name.encode())
    files.link(layout.home / "own/link", "edited")


def change(layout):
    own, changes = layout.home / "own", Changes()
    for name, entry in {"edited": File(b"new"), "deleted": None, "link": Link("added"), "added": File(b"")}.items():
        changes.want(own / name, entry)
    snapshot, swap = snapshots.swap(own / "data", "copy"), snapshots.swap(own / "restored", "aside")
    log = journal.Journal(layout, journal.Record(swaps=[snapshot, swap]))
    log.begin(changes, Path("/code"))
    files.write(layout.home / "copy/memory", b"data/memory")
    files.make_folder(Path(snapshot.saved).parent)
    os.rename(layout.home / "copy", snapshot.saved)
    files.make_folder(Path(swap.saved).parent)
    snapshots.replace(swap, own / "incoming")
    log.apply()
    files.write(own / "data/memory", b"migrated")
    log.commit()


def survives(work, calls):
    """Whether the work ended before it had made this many calls."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, KILLED)
        return status == 0
    counter, status = itertools.count(1), 1

    def count(event, _arguments):
        if event in ("os.rename", "os.link", "os.remove", "os.symlink") and next(counter) == calls:
            os._exit(KILLED)

    try:
        sys.addaudithook(count)
        work()
        status = 0
    finally:
        os._exit(status)


def state(layout):
    own = layout.home / "own"
    paths = (own / name for name in ("edited", "deleted", "link", "added", "data/memory", "restored/memory"))
    return tuple(str(path.readlink()) if path.is_symlink() else files.read(path) for path in paths)


def test_it_is_wholly_old_or_wholly_new(layout, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    old = (b"edited", b"deleted", "edited", None, b"data/memory", b"restored/memory")
    new = (b"new", None, "added", b"", b"migrated", b"incoming/memory")
    seen = []
    for calls in itertools.count(1):
        lay_out(layout)
        finished = survives(lambda: change(layout), calls)
        next(again for again in itertools.count(1) if survives(lambda: journal.recover(layout, booting=True), again))
        seen.append(state(layout))
        assert not [path for age in ("old", "new") for path in layout.home.rglob(f"*.{age}")]
        if finished:
            break
    assert [found for found, _ in itertools.groupby(seen)] == [old, new]
    assert seen.count(old) > 20


def test_a_token_that_a_program_may_have_taken_up_is_not_put_back(layout):
    changes, token = Changes(), layout.home / "tokens"
    changes.want(token, File(b"A=1"))
    changes.never_undone.add(token)
    log = journal.Journal(layout, journal.Record())
    log.begin(changes, Path("/code"))
    log.apply()
    journal.recover(layout, booting=True)
    assert token.read_bytes() == b"A=1"
