"""The order of writes, syncs and renames. A loss of power may drop whatever has not been synced."""

import contextlib
import os

import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.install import own_code
from tests.support.stand_in_host import standalone


@pytest.fixture(params=["succeeds", "is undone"])
def steps(stack, request):
    """The steps in the home, and those of systemctl, of an upgrade that also changes the code and removes a file."""
    stack.deploy(standalone(secrets={"OLD": "a secret"}))
    stack.code["paddock/new.py"] = ""
    upgraded = standalone(program=stack.program("2"), env={"A" if request.param == "succeeds" else "CRASH": "1"})
    outcome = contextlib.nullcontext() if request.param == "succeeds" else pytest.raises(PaddockError)
    with stack.steps.watched() as taken, outcome:
        stack.deploy(upgraded)
    return [step for step in taken if not step.path.startswith(str(stack.layout.run))]


def first(steps, kind, ending=""):
    return next(at for at, step in enumerate(steps) if step.kind == kind and step.path.endswith(ending))


def unsynced(steps):
    """The names that these steps make or remove, and whose folders they do not sync afterwards."""
    waiting = set()
    for step in steps:
        if step.kind in ("rename", "link", "delete"):
            waiting.add(step.path)
        elif step.kind == "sync":
            waiting = {path for path in waiting if os.path.dirname(path) != step.path}
    return waiting


def test_a_files_content_is_synced_before_it_gets_its_name(steps):
    created = {step.path for step in steps if step.kind == "create"}
    renamed = [(at, step.source) for at, step in enumerate(steps) if step.source in created]
    assert len(renamed) > 10
    for at, source in renamed:
        assert [step.kind for step in steps[:at] if step.path == source] == ["create", "sync"]


def test_a_file_is_synced_with_all_of_its_content(tmp_path, monkeypatch):
    sizes = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: sizes.append(os.fstat(descriptor).st_size))
    files.write(tmp_path / "file", b"content")
    assert sizes == [7]


def test_the_journal_and_what_recovers_it_are_durable_before_the_first_change(stack, steps):
    before = steps[: first(steps, "link", ".old")]
    named = {step.path for step in before if step.kind == "rename"}
    needed = {stack.layout.journal, own_code.folder(stack.layout) / "run.py"}
    needed |= {stack.layout.units / folder / "paddock-recovery.service" for folder in ("", "default.target.wants")}
    assert set(map(str, needed)) <= named - unsynced(before)
    assert not [step for step in before if step.kind == "systemctl" or step.path.endswith(".new")]


def test_the_old_and_new_files_are_durable_before_a_service_is_disturbed(steps):
    staging = steps[first(steps, "link", ".old") : first(steps, "systemctl")]
    assert {".old", ".new"} <= {step.path[-4:] for step in staging}
    assert unsynced(staging) == set()


def test_a_snapshot_is_synced_before_it_gets_its_name_and_that_before_the_new_program_starts(steps):
    named = first(steps, "rename", ".before-upgrade")
    assert first(steps, "cp") < first(steps, "sync", f"--file-system {steps[named].source}") < named
    assert steps[named].path not in unsynced(steps[: first(steps, "systemctl", "restart web.service")])


def test_every_folder_is_synced_before_the_commit_and_that_before_the_old_files_go(steps):
    commit = first(steps, "rename", "journal.done")
    assert unsynced(steps[first(steps, "systemctl") : commit]) == set()
    assert unsynced(steps[commit : commit + first(steps[commit:], "delete")]) == set()
