"""Compare the service with the probe: it has to be confined at least as tightly."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..system.systemd import UnitState
from . import kernel

_SWITCHES = (
    "NoNewPrivileges MemoryDenyWriteExecute LockPersonality PrivateUsers PrivateDevices ProtectHome ProtectSystem"
)
_LISTS = "SystemCallFilter RestrictAddressFamilies SystemCallArchitectures"
PROPERTIES = ",".join(f"{_SWITCHES} {_LISTS} ExecStartEx ControlGroup SubState".split())
_NAMESPACES = ("user", "mnt", "pid", "ipc", "net")
_LIMITS = {"MemoryMax": "memory.max", "CPUQuota": "cpu.max", "TasksMax": "pids.max"}


def of_units(service: UnitState, probe: UnitState) -> Iterator[str]:
    """Yield each way in which the service's unit is looser than the probe's. A drop-in can take any directive away."""
    for name in _SWITCHES.split():
        if service.get(name) == "no" != probe.get(name):
            yield f"{name} is off"
    for name in _LISTS.split():
        if not service.get(name) or not set(service.get(name).split()) <= set(probe.get(name).split()):
            yield f"{name} is wider"
    if not re.search(r"run\.py sandbox\.launcher \S+ ; flags= ;", service.get("ExecStartEx")):
        yield "ExecStart is not Paddock's"


def of_processes(service: UnitState, probe: UnitState) -> Iterator[str]:
    theirs, ours = _first_process(service), _first_process(probe)
    if not theirs:
        yield from ["it has no PID namespace of its own"] * bool(ours)
        return
    if not ours:
        return
    for name in _NAMESPACES:
        host = os.readlink(f"/proc/self/ns/{name}")
        if os.readlink(f"/proc/{theirs}/ns/{name}") == host != os.readlink(f"/proc/{ours}/ns/{name}"):
            yield f"it shares the host's {name} namespace"
    running, audited = kernel.status(theirs), kernel.status(ours)
    for name in ("NoNewPrivs", "Seccomp", "Seccomp_filters"):
        if int(running.get(name, 0)) < int(audited.get(name, 0)):
            yield f"its {name} is {running[name]}"
    expected = _mounts(ours)
    for path, writable in _mounts(theirs).items():
        if path not in expected or writable > expected[path]:
            yield f"it has {path}{', writable' * writable}"


def unenforced(probe: UnitState, limits: dict[str, str]) -> list[str]:
    """Return the limits that are not in force. They need cgroup v2, with their controllers delegated."""

    def holds(file: str) -> bool:
        path = Path(f"/sys/fs/cgroup{probe.get('ControlGroup')}/{file}")
        return path.exists() and not path.read_text().startswith("max")

    return [name for name in limits if not holds(_LIMITS[name])]


def _first_process(unit: UnitState) -> str:
    depth = len(kernel.status("self")["NSpid"].split()) + 1
    for pid in unit.processes:
        try:
            numbers = kernel.status(pid)["NSpid"].split()
        except OSError:
            continue  # It has just ended.
        if (len(numbers), numbers[-1]) == (depth, "1"):
            return pid
    return ""


def _mounts(pid: str) -> dict[str, bool]:
    rows = map(str.split, Path(f"/proc/{pid}/mountinfo").read_text(errors="replace").splitlines())
    return {row[4].replace("\\040", " ").removesuffix("//deleted"): "rw" in row[5].split(",") for row in rows}
