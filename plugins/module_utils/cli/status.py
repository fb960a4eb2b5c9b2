"""`status` and `ports`."""

import argparse
import operator

from ..model.description import Service
from ..model.runnable import Runnable
from ..service import backup_status, connections, ports
from ..service.status import Row, survey
from ..state.store import Store
from ..system.systemd import Manager
from . import output

_COLOURS = {"healthy": "green", "unhealthy": "red", "failed": "red", "restarting": "red", "stopped": "yellow"}
_COLOURS |= {"degraded": "yellow"}


def main(options: argparse.Namespace, stored: Store) -> output.Report:
    rows = survey(stored)
    healthy = all(row["health"] != "unhealthy" for row in rows)
    backup = backup_status.report(stored)
    lines = _lines(rows) + ([backup_line(backup)] if backup else [])
    if backup and (backup["problem"] or backup["check_problem"]):
        lines.append(f"The latest {'backup' if backup['problem'] else 'check'} failed. Run paddock doctor.")
    failed = not healthy or (options.strict and any(row["degraded"] for row in rows))
    return output.Report({"healthy": healthy, "services": rows, "backup": backup}, lines, int(failed))


def backup_line(backup: Row) -> str:
    ages = (backup["age_seconds"], backup["check_age_seconds"])
    whole, checked = ("never" if age is None else f"{_duration(age)} ago" for age in ages)
    return f"Last whole backup: {whole}. Last good check: {checked}."


def of_one(options: argparse.Namespace, stored: Store) -> output.Report:
    (row,) = survey(stored, stored.description(options.service).name)
    good = ("healthy",) if options.strict else ("healthy", "degraded")
    status = 0 if row["health"] in good else 1 if row["state"] in ("running", "starting") else 3
    return output.Report(row, _lines([row]), status)


def list_ports(_options: argparse.Namespace, stored: Store) -> output.Report:
    held = ports.held_now(stored.runnables(), Manager(stored.layout))
    listening = ports.listening()
    owners: list[Service | Runnable] = [*stored.present(), *(s for s in stored.runnables().values() if s.internal)]
    rows = [
        {
            "port": port.number,
            "address": "127.0.0.1",
            "service": service.name,
            "name": name,
            "variable": port.variable,
            "state": "listening" if port.number in held else "taken" if port.number in listening else "closed",
        }
        for service in owners
        for name, port in service.ports.items()
        if port.number
    ]
    rows.sort(key=operator.itemgetter("port"))
    header = ("PORT", "ADDRESS", "SERVICE", "NAME", "VARIABLE", "STATE")
    cells = [list(map(str, row.values())) for row in rows]
    return output.Report({"ports": rows}, output.table(header, cells, {"taken": "red", "listening": "green"}))


def _lines(rows: list[Row]) -> list[str]:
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
    problems = [f"{row['name']}: {row['problem']}. Run paddock doctor." for row in rows if row["problem"]]
    problems += [connections.sentence(row["name"], problem) for row in rows for problem in row["degraded"]]
    return output.table(header, cells, _COLOURS) + problems


def _duration(seconds: int) -> str:
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"
