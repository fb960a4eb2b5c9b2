import os
import signal
import threading

import pytest

from plugins.module_utils.audit.dummies import Dummies, was_signalled


@pytest.mark.parametrize("signalled", [True, False])
def test_a_signal_counts_even_if_its_victim_gets_no_turn_for_a_while(signalled, layout):
    with Dummies(layout) as dummies:
        victim = dummies.process()
        victim.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, victim.pid, os.WSTOPPED)
        if signalled:
            victim.terminate()
        threading.Timer(0.2, victim.send_signal, [signal.SIGCONT]).start()
        assert was_signalled(victim) == signalled


@pytest.mark.parametrize("sweeper", ["the next audit", "the next run"])
def test_what_a_killed_audit_leaves_is_swept_and_a_live_ones_is_not(stack, sweeper):
    layout = stack.layout
    folders = (layout.home, layout.commands, layout.private, stack.folder / "tmp")
    with Dummies(layout) as live:
        needed = live.file(layout.home)
        if not (child := os.fork()):
            doomed = Dummies(layout)
            list(map(doomed.file, folders))
            os.kill(os.getpid(), signal.SIGKILL)
        os.waitpid(child, 0)
        assert len(list(stack.folder.rglob(".paddock-audit-*"))) == 5
        if sweeper == "the next run":
            stack.deploy()
        else:
            with Dummies(layout) as dummies:
                dummies.file(layout.home)
        assert list(map(str, stack.folder.rglob(".paddock-audit-*"))) == [needed]
    assert list(stack.folder.rglob("*audit*")) == []
