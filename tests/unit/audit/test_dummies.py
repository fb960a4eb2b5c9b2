import os
import signal
import threading

import pytest

from plugins.module_utils.audit.dummies import Dummies, was_signalled


@pytest.mark.parametrize("signalled", [True, False])
def test_a_signal_counts_even_if_its_victim_gets_no_turn_for_a_while(signalled):
    with Dummies() as dummies:
        victim = dummies.process()
        victim.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, victim.pid, os.WSTOPPED)
        if signalled:
            victim.terminate()
        threading.Timer(0.2, victim.send_signal, [signal.SIGCONT]).start()
        assert was_signalled(victim) == signalled
