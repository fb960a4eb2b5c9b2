"""Merge a run's host-wide settings over the stored ones.

A complete run has them all. Any other changes only those that it sets: the variables that it mentions, and those whose
values differ from the default.
"""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from ..model.description import Service, Supply
from ..model.host import Host
from ..model.inference import Budget
from ..model.network import Callers, Egress
from ..plan import egress
from .request import Request

# Each part of a description that holds host-wide variables: its default, their prefix, and whom they concern.
_IN_DESCRIPTIONS: dict[str, tuple[object, str, Callable[[Service], bool]]] = {
    "supply": (Supply(), "paddock_", lambda _service: True),
    "budget": (Budget(), "paddock_", lambda _service: True),
    "visitors": (Callers(), "paddock_allowed_", lambda service: any(offer.api for offer in service.offers.values())),
    "egress": (Egress(), "paddock_egress_", lambda service: egress.goes_out(service) and not service.part_of),
}


def merged_host(request: Request, stored: Host) -> Host:
    """Return the host's settings after this run. A member of its pool that was not heard from stays as it was."""
    host = request.host
    if host is None:
        return stored
    if not request.complete:
        backup = _filled(host.backup, stored.backup, Host().backup, "paddock_backup_", request)
        host = dataclasses.replace(_filled(host, stored, Host(), "paddock_", request), backup=backup)
        host.pool = host.pool or stored.pool
    if host.pool and stored.pool and host.pool.name == stored.pool.name:
        members = {name: heard or stored.pool.members.get(name) for name, heard in host.pool.members.items()}
        pool = dataclasses.replace(host.pool, members=members, models=stored.pool.models)
        return dataclasses.replace(host, pool=pool)
    return host


def merged_services(request: Request, known: Mapping[str, Service]) -> list[Service]:
    """Return the supplied services, with the host-wide values that the run leaves out filled in.

    Each comes from the service's stored description or, if that has none, from another's, inference servers first.
    """
    if request.complete or request.host is None:
        return request.services
    present = [service for service in known.values() if service.state != "absent"]
    merged = []
    for service in request.services:
        sources = sorted(present, key=lambda other: (other.name != service.name, other.inference is None))
        parts = {}
        for part, (default, prefix, concerns) in _IN_DESCRIPTIONS.items():
            if concerns(service) and (source := next(filter(concerns, sources), None)):
                stored = Egress(proxy=source.egress.proxy) if part == "egress" else getattr(source, part)
                parts[part] = _filled(getattr(service, part), stored, default, prefix, request)
        merged.append(dataclasses.replace(service, **parts))
    return merged


def _filled(given: Any, stored: Any, default: Any, prefix: str, request: Request) -> Any:
    """Return `given`, with the stored value in each field that the run does not set."""
    unset = {
        name: getattr(stored, name)
        for name, value in vars(given).items()
        if value == getattr(default, name) and prefix + name not in (request.mentioned or ())
    }
    return dataclasses.replace(given, **unset)
