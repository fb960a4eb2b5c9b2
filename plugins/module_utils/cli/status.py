"""`status` and `ports`."""

import operator

from ..service import ports
from ..service.status import Row, survey
from ..state.store import Store
from ..system.systemd import Manager
from . import output

_COLOURS = {"healthy": "green", "unhealthy": "red", "failed": "red", "restarting": "red", "stopped": "yellow"}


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
    rows.sort(key=operator.itemgetter("port"))
    if as_json:
        output.print_json({"ports": rows})
    else:
        header = ("port", "address", "service", "name", "variable", "state")
        cells = [[str(row[key]) for key in header] for row in rows]
        output.print_table([key.upper() for key in header], cells, {"taken": "red", "listening": "green"})
    return 0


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
            output.say(f"{row['name']}: {row['problem']}. Run paddock doctor.")


def _duration(seconds: int) -> str:
    for size, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"
