"""`status` and `ports`."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..host import health, ports
from ..host.store import Store
from ..host.systemd import Manager, UnitState
from ..layout import Layout
from ..model.description import Service
from ..model.runnable import INTERNAL, Runnable
from . import output

Row = dict[str, Any]

_COLOURS = {"healthy": "green", "unhealthy": "red", "failed": "red", "restarting": "red", "stopped": "yellow"}
_STATES = {"active": "running", "inactive": "stopped", "activating": "starting", "deactivating": "stopping"}


def of_all(stored: Store, *, as_json: bool) -> int:
    rows = survey(stored)
    healthy = all(row["health"] != "unhealthy" for row in rows)
    if as_json:
        output.print_json({"healthy": healthy, "services": rows})
    else:
        _print(rows)
    return 0 if healthy else 1


def of_one(name: str, stored: Store, *, as_json: bool) -> int:
    (row,) = survey(stored, stored.description(name).name)
    if as_json:
        output.print_json(row)
    else:
        _print([row])
    return 0 if row["health"] == "healthy" else 1 if row["state"] in ("running", "starting") else 3


def survey(stored: Store, only: str = "") -> list[Row]:
    """Ask every service at once, so that one that hangs delays the rest no further."""
    described = {service.name: service for service in stored.present()}
    installed = stored.runnables()
    names = [only] if only else [*described, *installed.keys() - described.keys()]
    states = Manager(stored.layout).states(f"{installed[name].unit}.service" for name in names if name in installed)

    def row(name: str) -> Row:
        service = installed.get(name)
        state = states[f"{service.unit}.service"] if service else UnitState({})
        return _row(name, described.get(name), service, state, stored.layout)

    with ThreadPoolExecutor(max(1, len(names))) as pool:
        return list(pool.map(row, names))


def list_ports(stored: Store, *, as_json: bool) -> int:
    held = ports.held_now(stored.runnables(), Manager(stored.layout))
    listening = ports.listening()
    rows = [
        {
            "port": port.number,
            "address": "127.0.0.1",
            "service": service.name,
            "name": name,
            "variable": port.variable,
            "state": "listening" if port.number in held else "taken" if port.number in listening else "closed",
        }
        for service in stored.present()
        for name, port in service.ports.items()
        if port.number
    ]
    rows.sort(key=lambda row: int(str(row["port"])))
    if as_json:
        output.print_json({"ports": rows})
    else:
        header = ("port", "address", "service", "name", "variable", "state")
        cells = [[str(row[key]) for key in header] for row in rows]
        output.print_table([key.upper() for key in header], cells, {"taken": "red", "listening": "green"})
    return 0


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
        problem, verdict = "it should be running", "unhealthy"
    else:
        problem, verdict = "", "off"
    return {
        "name": name,
        "unit": f"{service.unit}.service" if service else None,
        "state": word if service else "uninstalled",
        "health": verdict,
        "problem": problem or None,
        "version": (service.version if service else "") or None,
        "ports": [port.number for port in described.ports.values() if port.number] if described else [],
        "memory_bytes": _memory(state) if state.active else None,
        "uptime_seconds": int(state.uptime) if state.active else None,
        "restarts": state.number("NRestarts"),
    }


def _memory(state: UnitState) -> int:
    """Without a memory controller, add up the resident sizes of the unit's processes."""
    if 0 < state.number("MemoryCurrent") < 2**63:
        return state.number("MemoryCurrent")
    pages = (int(size) for pid in state.processes for size in _words(Path(f"/proc/{pid}/statm"))[1:2])
    return sum(pages) * os.sysconf("SC_PAGE_SIZE")


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []  # The process has just ended.


def _print(rows: list[Row]) -> None:
    cells = [
        [
            row["name"],
            row["state"],
            row["health"],
            row["version"] or "-",
            ",".join(map(str, row["ports"])) or "-",
            "-" if row["memory_bytes"] is None else f"{row['memory_bytes'] // 2**20} MiB",
            "-" if row["uptime_seconds"] is None else _duration(row["uptime_seconds"]),
            str(row["restarts"]),
        ]
        for row in rows
    ]
    header = ("SERVICE", "STATE", "HEALTH", "VERSION", "PORTS", "MEMORY", "UPTIME", "RESTARTS")
    output.print_table(header, cells, _COLOURS)
    for row in rows:
        if row["problem"]:
            print(f"{row['name']}: {row['problem']}. Run paddock doctor.")


def _duration(seconds: int) -> str:
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"
