"""For what happens beside a test."""

import contextlib
import threading
import time


def eventually(condition, seconds=60):
    """Return the condition's first true value. It asks less and less often, since asking takes the host's time."""
    deadline, pause = time.monotonic() + seconds, 0.1
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
        pause = min(1.5 * pause, 1.5)
    return result


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
