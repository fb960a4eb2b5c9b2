"""The stand-in manager keeps the contract that test_service_manager.py puts to the real one."""

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.system.systemd import Manager
from tests.support import manager_contract


@pytest.mark.parametrize("scenario", manager_contract.SCENARIOS, ids=lambda scenario: scenario.__name__)
def test_the_stand_in_keeps_the_contract(host, scenario):
    def execute(unit, argv):
        if argv[0] == "/bin/sh":
            host.systemd.log(unit, "a reason")
        return "a process" if argv[0] == "/bin/sleep" else 1

    host.systemd.execute = execute
    with manager_contract.Units(Manager(host.layout), PaddockError).installed() as units:
        scenario(units)
    assert host.pids() == {}
