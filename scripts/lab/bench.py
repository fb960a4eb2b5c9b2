"""`make bench`: time Paddock beside a bare equivalent, on the demo host."""

from __future__ import annotations

import json
import shlex
import statistics
import sys

from .common import run
from .demo import HOST, OWNER

ROUNDS = 40
TARGET = 5
_BARE = (
    "systemd-run --user --quiet --collect --wait --pipe -- bwrap --unshare-all --unshare-user --ro-bind /usr /usr"
    " --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev true"
)
_EXEC = "nanobot-ctl exec -- true"
# Runs on the host, so that SSH is not timed. The commands take turns, so that load falls on both alike.
_TIMER = """
import json, subprocess, sys, time
def once(command):
    began = time.perf_counter()
    subprocess.run(command.split(), check=True, stdin=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - began)
print(json.dumps([[once(command) for command in sys.argv[2:]] for _ in range(int(sys.argv[1]))]))
"""


def main() -> int:
    rounds = json.loads(run(*HOST.ssh(OWNER), shlex.join(["python3", "-c", _TIMER, str(ROUNDS), _BARE, _EXEC])))
    bare, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"Medians of {ROUNDS} alternating runs, on {run(*HOST.ssh(OWNER), 'nproc')} cores:")
    print(f"  systemd-run of bwrap      {bare:6.1f} ms")
    print(f"  {_EXEC}  {ours:6.1f} ms  {ours / bare:.2f} times (target: at most {TARGET})")
    return int(ours > TARGET * bare)


if __name__ == "__main__":
    sys.exit(main())
