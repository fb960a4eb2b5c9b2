import os

import pytest

from plugins.module_utils.system import cores

PAIRS = {f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": f"{n % 8},{n % 8 + 8}" for n in range(16)}
SLICE = f"sys/fs/cgroup/user.slice/user-{os.getuid()}.slice/cpu.max"
OLD = {"sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("files", "allowed", "expected"),
    [
        ({"sys/fs/cgroup/cpu.max": "max 100000"}, range(16), 8),
        ({}, (0, 1, 8, 9), 2),
        ({"sys/devices/cpu_core/cpus": "0-2,8-10"}, range(16), 3),
        ({"sys/devices/cpu_core/cpus": "0"}, (4, 5), 2),
        ({"sys/fs/cgroup/cpu.max": "600000 100000", SLICE: "250000 100000"}, range(16), 2),
        ({"sys/fs/cgroup/cpu.max": "50000 100000"}, range(16), 1),
        (OLD | {"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "400000"}, range(16), 4),
        (OLD | {"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1"}, range(16), 8),
    ],
)
def test_physical_cores_count_up_to_the_quota(tmp_path, monkeypatch, files, allowed, expected):
    for name, text in (PAIRS | files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _pid: set(allowed))
    assert cores.usable(tmp_path) == expected
