"""The status of each service, for `status`, `doctor` and the metrics."""

from __future__ import annotations

import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..layout import Layout
from ..model.description import Service
from ..model.runnable import INTERNAL, Runnable
from ..state.store import Store
from ..system.systemd import Manager, UnitState
from . import connections, health

Row = dict[str, Any]

_STATES = {"active": "running", "inactive": "stopped", "activating": "starting", "deactivating": "stopping"}


def survey(stored: Store, only: str = "", *, max_age: float = 0) -> list[Row]:
    """Return each service's status. All are asked at once, so that one that hangs delays the rest no further.

    What is said of channels and MCP servers may be `max_age` seconds old.
    """
    described = {service.name: service for service in stored.present()}
    installed = stored.runnables()
    names = [only] if only else [*described, *sorted(installed.keys() - described.keys())]
    states = Manager(stored.layout).states(f"{installed[name].unit}.service" for name in names if name in installed)

    def row(name: str) -> Row:
        service = installed.get(name)
        state = states[f"{service.unit}.service"] if service else UnitState({})
        found = _row(name, described.get(name), service, state, stored.layout)
        degraded = connections.problems(service, stored, max_age) if service and found["health"] == "healthy" else []
        return found | {"degraded": degraded} | ({"health": "degraded"} if degraded else {})

    with ThreadPoolExecutor(max(1, len(names))) as pool:
        return list(pool.map(row, names))


def _row(name: str, described: Service | None, service: Runnable | None, state: UnitState, layout: Layout) -> Row:
    word = _STATES.get(state.get("ActiveState") or "inactive", state.get("ActiveState"))
    if state.get("SubState").startswith("auto-restart"):
        word = "restarting"
    if service and state.active:
        problem = health.complaint(service, layout)
        verdict = "unhealthy" if problem else "healthy"
    elif layout.pause_mark(name).exists():
        word, problem, verdict = "paused", "", "off"
    elif name in INTERNAL or (described and described.state == "started"):
        manager = f"the systemd manager of {layout.user} is not running"
        problem, verdict = "it should be running" if Manager(layout).running else manager, "unhealthy"
    else:
        problem, verdict = "", "off"
    owner = described or service
    return {
        "name": name,
        "unit": f"{service.unit}.service" if service else None,
        "state": word if service else "uninstalled",
        "health": verdict,
        "problem": problem or None,
        "version": (service.version if service else "") or None,
        "ports": [port.number for port in owner.ports.values() if port.number] if owner else [],
        "memory_bytes": _memory(state) if state.active else None,
        "uptime_seconds": int(state.uptime) if state.active else None,
        "restarts": state.number("NRestarts"),
    }


def _memory(state: UnitState) -> int:
    """Return a unit's memory: the cgroup's count or, with no memory controller, the resident sizes of its processes."""
    if 0 < state.number("MemoryCurrent") < 2**63:
        return state.number("MemoryCurrent")
    pages = 0
    for pid in state.processes:
        with contextlib.suppress(OSError, IndexError):  # The process has just ended.
            pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE")
