"""`paddock egress`: where a service went, where it was refused, and what would allow that."""

import argparse
import contextlib
import json
import socket
from typing import Any

from ..errors import PaddockError
from ..model import places
from ..plan import egress
from ..service import egress_log
from ..state import verdicts
from ..state.store import Store
from . import output

_MAX_LOOKUPS = 20


def main(options: argparse.Namespace, stored: Store) -> output.Report:
    service = stored.description(options.service)
    if not egress.goes_out(service):
        raise PaddockError(f"{service.role}_network is {service.network}, so nothing of its goes through the proxy.")
    seen = egress_log.counts(egress_log.read(stored.layout, options.hours * 3600), service.name)
    allowed = [*service.egress.names, *service.egress.networks]
    allowed += verdicts.read(stored.layout.destinations(service.name)).allowed
    rows = [_row(key, count, allowed, look=at < _MAX_LOOKUPS) for at, (key, count) in enumerate(seen.most_common())]
    cells = [
        [output.printable(row["host"]), str(row["port"]), str(row["requests"]), row["result"], row["reason"] or ""]
        for row in rows
    ]
    lines = output.table(("HOST", "PORT", "REQUESTS", "RESULT", "WHY"), cells, {"refused": "red", "allowed": "green"})
    if wanted := [entry for row in rows for entry in row["allow"]]:
        entries = dict.fromkeys([*allowed, *wanted])
        lines.append(f"\nTo allow one at once: paddock allow {service.name} {wanted[0]}")
        lines.append("This would allow them all. Keep only those that you trust:")
        lines.append(f"{service.role}_allowed_domains: {json.dumps(list(entries))}")
    return output.Report({"name": service.name, "network": service.network, "destinations": rows}, lines)


def _row(entry: tuple[str, ...], count: int, allowed: list[str], *, look: bool) -> dict[str, Any]:
    why, host, port = entry
    number, name = places.network(host), places.name(host)
    allow = []
    if why == "name" or (why == "address" and number):
        allow = [host.strip("[]") if number else name]
    elif why == "address" and name and look:
        # The proxy has looked this name up already, so doing it again tells nobody anything new.
        with contextlib.suppress(OSError):
            allow = sorted({str(found[4][0]) for found in socket.getaddrinfo(name, None)})
    return {
        "host": host,
        "port": int(port),
        "requests": count,
        "result": "refused" if why in egress_log.REASONS else "allowed",
        "reason": egress_log.REASONS.get(why),
        "allow": [place for place in allow if place and not _is_listed(places.exactly(place, int(port)), allowed)],
    }


def _is_listed(destination: str, allowed: list[str]) -> bool:
    return any(places.covers(entry, destination) for entry in allowed)
