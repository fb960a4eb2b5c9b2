"""Run a command, and report its seconds and the peak megabytes of its largest process.

Linux counts the memory of the process that starts a command towards that command's peak. So this one is kept small.
"""

import subprocess
import sys

_METER = """
import os, sys, time
began = time.perf_counter()
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6)
sys.exit(status != 0)
"""


def run(argv, log, **options):
    """All that the command prints goes to `log`. Return whether it succeeded, and the two figures."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": log}
    done = subprocess.run([sys.executable, "-I", "-S", "-c", _METER, *argv], check=False, **streams, **options)
    return done.returncode == 0, *map(float, done.stdout.split())
