"""What the assistants have done, from systemd's journal. No sandbox can reach that, except to add to its own output."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..model.runnable import EGRESS, ROUTER, SWITCHBOARD, Runnable
from ..system.systemd import Manager
from .egress_log import REASONS

# For each unit, so that none can crowd out another's.
MAX_LINES = 50_000
# The manager's own messages, by their ids.
_UNIT_EVENTS = {"39f53479d3a045ac8e11786248231fbf": "start", "9d1aaa27d60140bd96365438aad20286": "stop"}
_UNIT_EVENTS |= {"d9b373ed55a64feb8242e02dbe79a49c": "failure"}


@dataclass(frozen=True)
class Event:
    time: float
    service: str
    kind: str
    detail: str = ""


def timeline(
    services: Mapping[str, Runnable], everyone: Mapping[str, Runnable], manager: Manager, hours: float
) -> list[Event]:
    """Return the events of `services`, the oldest first."""
    filters = [one for one in everyone.values() if "signal" in one.offers]
    units = {f"{one.unit}.service": one.name for one in (*services.values(), *filters)}
    units |= {f"{name}.service": name for name in (SWITCHBOARD, EGRESS, ROUTER)}
    events = []
    since = time.time() - hours * 3600
    for entry in (json.loads(line) for unit in units for line in manager.entries(unit, since, MAX_LINES)):
        at, text = int(entry["__REALTIME_TIMESTAMP"]) / 1e6, entry.get("MESSAGE")
        if about := units.get(entry.get("USER_UNIT")):
            events += [Event(at, about, kind) for kind in filter(None, [_UNIT_EVENTS.get(entry.get("MESSAGE_ID"))])]
        elif (writer := units.get(entry.get("_SYSTEMD_USER_UNIT"))) and isinstance(text, str):
            events += _of_line(at, writer, text, of_filter=any(writer == one.name for one in filters))
    return sorted((event for event in events if event.service in services), key=lambda event: event.time)


def _of_line(at: float, writer: str, text: str, *, of_filter: bool) -> Iterator[Event]:
    """Read a line by who wrote it, so that an assistant can speak only of its own messages."""
    if writer == EGRESS:
        if found := re.fullmatch(r"egress (\S+) \d+ (\S+) (\S+) (\d+)(?: (\d+))?", text):
            holder, why, host, port, milliseconds = found.groups("0")
            kind, detail = ("refusal", f" ({REASONS[why]})") if why in REASONS else ("destination", "")
            yield Event(at - int(milliseconds) / 1000, holder, kind, f"{host}:{port}{detail}")
    elif writer == SWITCHBOARD:
        if found := re.fullmatch(r"call grant\.([\w-]+)\.([\w-]+) (\d+) (\d+)", text):
            holder, capability, status, began = found.groups()
            seconds = max(0, at - int(began) / 1000)
            kind = "refusal" if status in ("403", "429") else "call"
            yield Event(at - seconds, holder, kind, f"{capability} (HTTP {status}, {seconds:.1f} s)")
    elif writer == ROUTER:
        if found := re.fullmatch(r"passed over (\S+) (\S+) (\w+)", text):
            why = "the budget is used up" if found[3] == "budget" else f"HTTP {found[3]}"
            yield Event(at, found[1], "model skipped", f"{found[2]} ({why})")
    elif of_filter:
        if found := re.fullmatch(r"message ([\w-]+) signal (in|out)", text):
            yield Event(at, found[1], f"message {found[2]}", "signal")
    elif found := re.search(r"paddock: message (telegram|discord|slack|matrix|email) (in|out)\b", text):
        yield Event(at, writer, f"message {found[2]}", found[1])
