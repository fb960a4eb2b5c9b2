"""An upgrade of two services is killed before each of its steps. The host ends wholly old or wholly new."""

import re

import pytest

from plugins.module_utils.jobs import upkeep
from plugins.module_utils.model.host import Host
from tests.support.stand_in_host import standalone

NAMES = {"one": 7011, "two": 7012}
# What each service runs, is told and has in its data.
WHOLLY = {"old": ("old", "old", "old"), "new": ("new", "new", "old new")}


def open_data(process):
    """The data lists each version that has opened it."""
    data = process.home / "data"
    seen = data.read_text().split() if data.exists() else []
    data.write_text(" ".join(dict.fromkeys([*seen, process.version])))


def deploy(host, version):
    program = host.program(version, open_data)
    return host.deploy(
        *(
            standalone(n, port, program=program, summary=f"version {version}", env={"SETTING": version})
            for n, port in NAMES.items()
        ),
        host=Host(keep_releases=1),
    )


def whole_version(host):
    """The one version that the files, the processes and the data all have."""
    paths = [host.layout.units / f"{name}.service" for name in NAMES]
    paths += [
        host.stored.path(name, file) for name in NAMES for file in ("description.json", "runnable.json", "managed.env")
    ]
    (version,) = {
        found for path in paths for found in re.findall(r"(?:version |SETTING=.?)(old|new)", path.read_text())
    }
    for process in map(host.process, NAMES):
        assert (process.version, process.environment["SETTING"], (process.home / "data").read_text()) == WHOLLY[version]
    assert host.leftovers() == []
    return version


def cut_short_before_its_commit(host):
    deploy(host, "old")
    with host.steps.watched(lambda step: step.path.endswith("journal.done")):
        deploy(host, "new")
    assert host.process("two").version == "new"


@pytest.mark.parametrize("by", ["a boot", "the next run"])
def test_killed_at_each_step_it_is_wholly_old_or_wholly_new(host, by):
    def make_old():
        for name in NAMES:
            (host.layout.data_home(name) / "data").unlink()
        deploy(host, "old")

    def counts(step):
        """Each rename and each order counts. Of the staged files one stands for all: test_journal has the rest."""
        if step.path.endswith((".old", ".new")):
            return "one/.managed.env" in step.path
        return step.kind not in ("sync", "create", "mkdir", "chmod") and not step.path.startswith(str(host.layout.run))

    deploy(host, "new")
    make_old()  # Each upgrade from here on has the same steps.
    seen = []
    for taken in host.steps.kill_at_each(lambda: deploy(host, "new"), counts):
        if by == "a boot":
            recovers = (host.layout.units / "default.target.wants/paddock-recovery.service").exists()
            host.boot()
            if not recovers:  # That link is made first and goes last. Its unit is left to the timer.
                assert not host.layout.journal.exists()
                upkeep.main([])
        else:
            host.deploy()
        seen.append(whole_version(host))
        assert seen[-1] == ("new" if any(step.path.endswith("journal.done") for step in taken) else "old")
        if seen[-1] == "new":
            make_old()
    assert (seen.count("old") > 20, seen.count("new") > 3, whole_version(host)) == (True, True, "new")


def test_the_timer_undoes_a_change_that_was_cut_short(host):
    cut_short_before_its_commit(host)
    assert (upkeep.main([]), whole_version(host)) == (0, "old")


def test_the_next_run_undoes_it_and_then_makes_the_change(host):
    cut_short_before_its_commit(host)
    assert "restart one" in deploy(host, "new")["steps"]
    assert whole_version(host) == "new"


def test_a_recovery_that_is_killed_again_and_again_is_finished_by_the_next(host):
    cut_short_before_its_commit(host)
    kills = list(host.steps.kill_at_each(host.deploy))
    assert (whole_version(host), len(kills) > 5) == ("old", True)
