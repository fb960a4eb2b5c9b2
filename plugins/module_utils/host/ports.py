"""Who listens on the host's TCP ports."""

from __future__ import annotations

import ipaddress
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from .. import files
from ..errors import PaddockError
from ..model.runnable import SWITCHBOARD, Runnable
from ..plan import units
from .systemd import Manager, UnitState

_LISTEN = "0A"


def listening(*, anywhere: bool = False) -> set[int]:
    """The ports that a bind to 127.0.0.1, or to every address, would clash with. Nothing is bound to find out."""
    found = set()
    for table in ("tcp", "tcp6"):
        for row in (files.read(Path("/proc/net", table), 2**30) or b"").decode().splitlines()[1:]:
            _, local, _, state, *_ = row.split()
            words, _, port = local.partition(":")
            if state == _LISTEN and (anywhere or _covers_loopback(words)):
                found.add(int(port, 16))
    return found


def held(installed: Mapping[str, Runnable], states: Mapping[str, UnitState]) -> set[int]:
    """The ports that Paddock's own units hold now."""
    found = set()
    for service in installed.values():
        for name, port in (item for item in service.ports.items() if item[1].number):
            if name in service.published:
                holder = f"{units.port_unit(service, name)}.socket"
            else:
                holder = f"{SWITCHBOARD if name in service.fronted else service.unit}.service"
            if holder in states and states[holder].active:
                found.add(port.number)
    return found


def held_now(installed: Mapping[str, Runnable], manager: Manager) -> set[int]:
    return held(installed, manager.states(units.names(*installed.values())))


def refuse_taken(services: Iterable[Runnable], ours: set[int]) -> None:
    taken = listening() - ours
    for port in (port for service in services for port in service.ports.values() if port.number in taken):
        raise PaddockError(
            f"{port.variable} is {port.number}, where another program already listens. "
            f"Stop that program (ss -ltnp 'sport = {port.number}' names it), or set {port.variable} to a free port."
        )


def _covers_loopback(words: str) -> bool:
    """The kernel prints an address as 32-bit numbers in the machine's byte order."""
    raw = b"".join(int(words[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(words), 8))
    address = ipaddress.ip_address(raw)
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_unspecified or str(address) == "127.0.0.1"
