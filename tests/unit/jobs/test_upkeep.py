"""What the timer does between runs."""

import time

import pytest

from plugins.module_utils.jobs import upkeep
from plugins.module_utils.model.host import Host
from plugins.module_utils.model.runnable import SWITCHBOARD


def restarted_in_ten_rounds(host):
    before = host.pids()
    for _ in range(10):
        assert upkeep.main([]) == 0
        time.sleep(30)  # The stand-in host's clock only moves on.
    return host.restarted(before)


@pytest.mark.parametrize("hung", ["web", SWITCHBOARD])
def test_the_watchdog_restarts_only_what_hangs(stack, hung):
    stack.process(hung).hung = True
    assert restarted_in_ten_rounds(stack) == [hung]


def test_it_restarts_nothing_when_it_is_off_or_a_run_is_under_way(stack):
    stack.process("web").hung = True
    with stack.stored.lock(0):
        assert restarted_in_ten_rounds(stack) == []
    stack.deploy(host=Host(watchdog=False))
    assert restarted_in_ten_rounds(stack) == []
