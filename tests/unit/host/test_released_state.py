"""What each released format of the host's state holds must open, whole."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from plugins.module_utils.host import store
from plugins.module_utils.plan import checks, grants, wiring

RELEASED = sorted(Path(__file__).parents[2].glob("fixtures/format-*"))


def within(old, new):
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_it_loads_and_is_wired_as_it_was(folder, layout):
    shutil.copytree(folder, layout.state)
    stored = store.Store(layout)
    services = stored.present()
    checks.check_services(services)
    assert len(grants.in_start_order(services)) == 3
    for service in services:
        loaded = {store.DESCRIPTION: service, store.RUNNABLE: stored.runnable(service.name)}
        for file, record in (loaded | {store.ARTEFACTS: stored.artefacts(service.name)}).items():
            assert within(json.loads(stored.path(service.name, file).read_text()), dataclasses.asdict(record))
    runnable, _ = wiring.wire(stored.description("nanobot"), services, stored.artefacts("nanobot"), layout)
    before = stored.runnable("nanobot")
    assert (runnable.processes, runnable.grants, runnable.published) == (
        before.processes,
        before.grants,
        before.published,
    )
    assert runnable.config["providers"] == before.config["providers"]
