"""The real user manager keeps the contract that the unit tests' stand-in is held to."""

from pathlib import Path

from tests.support import manager_contract
from tests.support.machine import ON_BOTH


@ON_BOTH
def test_the_real_manager_keeps_the_contract(machine):
    machine.write("manager_contract.py", Path(manager_contract.__file__).read_text())
    try:
        passed = machine.sh("/usr/bin/python3 -I manager_contract.py")
    finally:
        machine.sh("rm manager_contract.py")
    assert passed.split() == [scenario.__name__ for scenario in manager_contract.SCENARIOS]
    assert machine.sh("find .config/systemd/user -name 'contract-*'") == ""
    assert machine.sh("systemctl --user list-units --no-legend 'contract-*'") == ""
