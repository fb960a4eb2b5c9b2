"""A host's own settings, from its variables and from what the other hosts have told in this run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils.errors import PaddockError
from ..module_utils.model import schema
from ..module_utils.model.host import Backup, Host, Member, Pool
from ..module_utils.plan import hostwide
from ..module_utils.plan.sources import short_hash
from . import values

# Where a host's word on itself is registered, the latest first.
_HEARD = ("__service_result", "__paddock_member")


def settings(shared: Mapping[str, Any], task_vars: Mapping[str, Any], *, with_pool: bool) -> Host:
    name = str(task_vars.get("inventory_hostname", "localhost"))
    given = {
        part: shared[f"paddock_backup_{part}"] for part in ("repository", "password", "env", "schedule", "private")
    }
    keep = {period: _count(period, count) for period, count in shared["paddock_backup_keep"].items()}
    host = Host(name, shared["paddock_keep_releases"], shared["paddock_watchdog"], shared["paddock_watchdog_seconds"])
    host.backup = Backup(**given, keep=keep)
    if with_pool and shared["paddock_pool"]:
        known_as = str(task_vars.get("hostvars", {}).get(name, {}).get("ansible_host", name))
        host.pool = Pool(
            shared["paddock_pool"].lower(), shared["paddock_pool_port"], shared["paddock_pool_address"], known_as
        )
        host.pool.drain_seconds = shared["paddock_drain_seconds"]
    hostwide.check(host)
    return host


def with_members(shared: Mapping[str, Any], task_vars: Mapping[str, Any], *, with_pool: bool) -> tuple[Host, str]:
    """The settings, with the other hosts of the pool, and a digest by which to tell later whether those are stale."""
    host = settings(shared, task_vars, with_pool=with_pool)
    if not host.pool:
        return host, ""
    host.pool.members = members(host.pool.name, task_vars)
    return host, short_hash(repr(host.pool))


def members(pool: str, task_vars: Mapping[str, Any]) -> dict[str, Member | None]:
    """Every other host of the inventory with this pool, whether or not it is in the run."""
    found: dict[str, Member | None] = {}
    for name in (str(name) for name in task_vars["groups"]["all"] if name != task_vars["inventory_hostname"]):
        its = task_vars["hostvars"][name]
        if str(its.get("paddock_pool") or "").strip().lower() == pool:
            told = next((member for where in _HEARD if (member := its.get(where, {}).get("member"))), None)
            found[name] = schema.load(Member, values.plain(told, name), name) if told else None
    return found


def _count(period: object, count: object) -> int:
    if not str(count).strip().isdecimal():
        raise PaddockError(f"paddock_backup_keep: {period} is not a whole number. Write digits only.")
    return int(str(count))
