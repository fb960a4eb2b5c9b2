import os

import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.state.changes import Changes, File, Link


def listing(folder):
    return {
        p.name: str(p.readlink()) if p.is_symlink() else (p.read_text(), p.stat().st_mode) for p in folder.iterdir()
    }


def test_changes_are_applied_and_undone_together(tmp_path):
    for name in ("same", "edited", "deleted", "mode"):
        files.write(tmp_path / name, b"old")
    before, changes = listing(tmp_path), Changes()
    wanted = {"same": File(b"old"), "edited": File(b"new"), "deleted": None, "mode": File(b"old", 0o644)}
    for name, entry in (wanted | {"link": Link("same")}).items():
        changes.want(tmp_path / name, entry)
    assert (len(changes.pending), listing(tmp_path)) == (4, before)
    changes.apply()
    after = {"same": before["same"], "edited": ("new", 0o100600), "mode": ("old", 0o100644), "link": "same"}
    assert listing(tmp_path) == after
    changes.undo()
    assert listing(tmp_path) == before


def test_a_diff_shows_no_secret(tmp_path):
    changes = Changes()
    changes.want(tmp_path / "secrets", File(b"A=pin"), None)
    changes.want(tmp_path / "config", File(b"url=https://hunter2@host"))
    assert [diff["after"] for diff in changes.diffs(["hunter2"])] == [
        "(new content, not shown)\n",
        "url=https://********@host",
    ]


def test_a_write_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError("the disk is full")

    files.write(tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="full"):
        files.write(tmp_path / "file", b"new")
    assert listing(tmp_path) == {"file": ("old", 0o100600)}


def test_a_pipe_is_refused_instead_of_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PaddockError, match="not a plain file"):
        files.read(tmp_path / "pipe")
