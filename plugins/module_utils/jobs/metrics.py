"""The host's metrics, in Prometheus's text format. docs/operations.md lists them."""

import collections
import contextlib
import json
import re
import select
import socket
import sys
from collections.abc import Iterator

from ..adapters.router.ledger import Ledger
from ..errors import PaddockError
from ..layout import Layout
from ..model.inference import CPU
from ..model.usage import Usage
from ..service import backup_status, egress_log, status, switchboard_control
from ..state.store import Store
from ..system.gpu_memory import card_memory
from ..system.inference_client import Client
from . import watchdog

Sample = tuple[str, dict[str, str], float]

# Each look is a login at somebody's server.
_CONNECTIONS_MAX_AGE = 240

HELP = {
    "paddock_service_healthy": "Whether a service that should be running answers.",
    "paddock_service_degraded": "Is 1 for each channel or MCP server of a running service that is not connected.",
    "paddock_service_restarts_total": "Restarts by systemd after an end, and by the watchdog after a hang.",
    "paddock_service_memory_bytes": "Main memory that a service takes.",
    "paddock_gpu_planned_bytes": "Memory of a card that the plan gives to a service.",
    "paddock_gpu_used_bytes": "Memory of a card that is taken, by anyone.",
    "paddock_gpu_size_bytes": "Memory that a card has.",
    "paddock_tokens_total": "Tokens that a server has read and written.",
    "paddock_usage_tokens_total": "Tokens that an assistant has used of a model. The cached are a part of the input.",
    "paddock_usage_cost_total": "What those have cost, at the prices in paddock_apis.",
    "paddock_requests_total": "Requests that a service has made under a grant.",
    "paddock_queued_requests": "Requests that are waiting for a slot.",
    "paddock_queue_seconds": "The mean wait for a slot, over each caller's last 1024 requests.",
    "paddock_pool_server_up": "Whether this host finds a server of its pool able to take work.",
    "paddock_egress_refused": "Requests to the outside that were refused in the last ten minutes.",
    "paddock_backup_age_seconds": "Time since the last whole backup. It is infinite until the first.",
    "paddock_backup_check_failed": "Whether the latest check of the repository failed.",
}


def main(_arguments: list[str]) -> int:
    """Answer the one connection that systemd has accepted. What it asks makes no difference."""
    with socket.socket(fileno=sys.stdin.fileno()) as connection, contextlib.suppress(ConnectionError):
        if select.select([connection], [], [], 5)[0]:
            connection.recv(65536)
        body = text(Store(Layout.of())).encode()
        head = f"HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall(head.encode() + body)
    return 0


def text(stored: Store) -> str:
    lines = collections.defaultdict(list)
    for collect in (_services, _cards, _tokens, _usage, _switchboard, _egress, _backup):
        for name, labels, value in collect(stored):
            pairs = ",".join(f"{label}={json.dumps(word, ensure_ascii=False)}" for label, word in labels.items())
            lines[name].append(f"{name}{f'{{{pairs}}}' if pairs else ''} {value:.15g}\n".replace(" inf\n", " +Inf\n"))
    return "".join(
        f"# HELP {name} {HELP[name]}\n# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}\n"
        + "".join(samples)
        for name, samples in lines.items()
    )


def _services(stored: Store) -> Iterator[Sample]:
    for row in status.survey(stored, max_age=_CONNECTIONS_MAX_AGE):
        labels = {"service": row["name"]}
        if row["health"] != "off":
            yield "paddock_service_healthy", labels, row["health"] != "unhealthy"
        for problem in row["degraded"]:
            yield "paddock_service_degraded", labels | {"connection": problem["connection"]}, 1
        restarts = {"ended": row["restarts"], "hung": watchdog.load_watch(row["name"], stored.layout).restarts}
        yield from (("paddock_service_restarts_total", labels | {"cause": c}, n) for c, n in restarts.items())
        if row["memory_bytes"] is not None:
            yield "paddock_service_memory_bytes", labels, row["memory_bytes"]


def _cards(stored: Store) -> Iterator[Sample]:
    for service in (service for service in stored.present() if service.state == "started"):
        for card, size in service.choice.use.items() if service.choice else ():
            if card != CPU:
                yield "paddock_gpu_planned_bytes", {"service": service.name, "card": card}, size
    for card, (used, size) in card_memory().items():
        yield "paddock_gpu_used_bytes", {"card": card}, used
        yield "paddock_gpu_size_bytes", {"card": card}, size


def _tokens(stored: Store) -> Iterator[Sample]:
    for service in stored.runnables().values():
        for offer in (offer for offer in service.offers.values() if offer.counters):
            with contextlib.suppress(PaddockError):  # Its health has a metric of its own.
                client = Client.of(service, offer, stored.full_environment(service))
                client.timeout = 5
                report = client.metrics()
                for kind, counter in offer.counters.items():
                    if found := re.search(rf"^{re.escape(counter)} (\d[\d.]*(?:e\+\d+)?)$", report, re.MULTILINE):
                        yield "paddock_tokens_total", {"service": service.name, "kind": kind}, float(found[1])


def _usage(stored: Store) -> Iterator[Sample]:
    ledger = Ledger(stored.layout.usage)
    for holder in ledger.holders():
        with contextlib.suppress(PaddockError):  # `paddock usage` tells of a damaged record.
            days = ledger.days(holder).values()
            for model in sorted({model for day in days for model in day}):
                total = sum((day[model] for day in days if model in day), Usage())
                labels = {"service": holder, "model": model}
                for kind in ("input", "cached", "output"):
                    yield "paddock_usage_tokens_total", labels | {"kind": kind}, getattr(total, kind)
                yield "paddock_usage_cost_total", labels, total.cost


def _switchboard(stored: Store) -> Iterator[Sample]:
    rows = switchboard_control.counters(stored.layout)
    yield from _queues(rows)
    for row in rows:
        kind, _dot, rest = row["pxname"].partition(".")
        if kind == "grant" and row["svname"] == "FRONTEND":
            holder, _dot, capability = rest.partition(".")
            count = max(int(row["req_tot"] or 0), int(row["stot"]))  # Of requests, where it reads them.
            yield "paddock_requests_total", {"service": holder, "capability": capability}, count
        elif kind == "pool" and row["svname"] != "BACKEND":
            yield "paddock_pool_server_up", {"capability": rest, "server": row["svname"]}, row["status"][:2] == "UP"


def _queues(rows: list[dict[str, str]]) -> Iterator[Sample]:
    """Add up each capability's two stages: the callers' own queues, and the server's."""
    stages = collections.defaultdict(list)
    for row in (row for row in rows if row["svname"] == "BACKEND" and row["pxname"].startswith(("share.", "queue."))):
        stages[row["pxname"].rpartition(".")[2], row["pxname"].partition(".")[0]].append(row)
    for capability in sorted({capability for capability, _kind in stages}):
        both = (stages[capability, "share"], stages[capability, "queue"])
        waits = (
            sum(int(r["qtime"]) * int(r["stot"]) for r in s) / max(1, sum(int(r["stot"]) for r in s)) for s in both
        )
        yield "paddock_queued_requests", {"capability": capability}, sum(int(r["qcur"]) for s in both for r in s)
        yield "paddock_queue_seconds", {"capability": capability}, sum(waits) / 1000


def _egress(stored: Store) -> Iterator[Sample]:
    holders = [name for name, service in stored.runnables().items() if "egress" in service.grants]
    log = egress_log.read(stored.layout, 600) if holders else ""
    for name in holders:
        refused = sum(n for (why, *_rest), n in egress_log.counts(log, name).items() if why in egress_log.REASONS)
        yield "paddock_egress_refused", {"service": name}, refused


def _backup(stored: Store) -> Iterator[Sample]:
    if found := backup_status.report(stored):
        yield "paddock_backup_age_seconds", {}, float("inf") if found["age_seconds"] is None else found["age_seconds"]
        yield "paddock_backup_check_failed", {}, bool(found["check_problem"])
