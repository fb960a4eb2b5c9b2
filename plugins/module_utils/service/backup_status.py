"""How the backups stand, for `status`, `doctor` and the metrics."""

from __future__ import annotations

import time
from typing import Any

from ..state import backup_record
from ..state.store import Store


def report(stored: Store) -> dict[str, Any] | None:
    """Return the seconds since the last whole backup and good check, and what the latest met. None if none are made."""
    if not stored.host().backup.repository:
        return None
    record, now = backup_record.load(stored), int(time.time())
    found: dict[str, Any] = {}
    for prefix, outcome in (("", record.backup), ("check_", record.check)):
        found[f"{prefix}age_seconds"] = max(0, now - outcome.succeeded) if outcome.succeeded else None
        found[f"{prefix}problem"] = backup_record.problem(outcome, stored.layout) or None
    return found
