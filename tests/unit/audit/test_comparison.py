from pathlib import Path

from plugins.module_utils.audit import comparison
from plugins.module_utils.system.systemd import UnitState


def test_a_limit_counts_only_if_the_cgroup_has_it(tmp_path, monkeypatch):
    """The files are a stand-in for a cgroup with two controllers. The test hosts have none."""
    (tmp_path / "memory.max").write_text("1073741824\n")
    (tmp_path / "pids.max").write_text("max\n")
    monkeypatch.setattr(comparison, "Path", lambda path: Path(path.removeprefix("/sys/fs/cgroup")))
    limits = dict.fromkeys(("MemoryMax", "CPUQuota", "TasksMax"), "1")
    assert comparison.unenforced(UnitState({"ControlGroup": str(tmp_path)}), limits) == ["CPUQuota", "TasksMax"]
