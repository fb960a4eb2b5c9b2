"""How many cores this account's services can keep busy."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


def usable(root: Path = Path("/")) -> int:
    """Count the physical cores that are allowed, up to the CPU quota. One thread too many stalls all the others."""
    allowed = os.sched_getaffinity(0)
    # A hybrid processor's small cores would hold the large ones back.
    allowed = allowed & _numbers(_text(root / "sys/devices/cpu_core/cpus")) or allowed
    lists = (_text(root / f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list") or str(n) for n in allowed)
    return max(1, min([len(set(lists)), *_quotas(root)]))


def _quotas(root: Path) -> Iterator[int]:
    """Yield the whole cores of each limit above the account's services, in either version of cgroups."""
    uid = os.getuid()
    own = Path("user.slice", f"user-{uid}.slice", f"user@{uid}.service", "app.slice")
    for group in (own, *own.parents):
        old = root / "sys/fs/cgroup/cpu" / group
        limits = (
            _text(root / "sys/fs/cgroup" / group / "cpu.max").split(),
            [_text(old / "cpu.cfs_quota_us"), _text(old / "cpu.cfs_period_us")],
        )
        # No limit is written as max, or as -1.
        yield from (int(words[0]) // int(words[1]) for words in limits if words and all(map(str.isdecimal, words)))


def _numbers(ranges: str) -> set[int]:
    """Read a list such as 0-3,8."""
    ends = (part.split("-") for part in ranges.split(",") if part)
    return {number for pair in ends for number in range(int(pair[0]), int(pair[-1]) + 1)}


def _text(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text().strip()
    return ""
