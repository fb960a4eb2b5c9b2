"""The record of what each assistant has used: a file for each, by day and model."""

import datetime
import json
import threading
from pathlib import Path

from ... import files
from ...model import schema
from ...model.chat_models import DailyBudget
from ...model.routing_table import Model
from ...model.usage import Usage

Days = dict[str, dict[str, Usage]]

_CURE = "Delete it, and the count starts again from nothing."


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder, self.lock = folder, threading.RLock()
        # Each holder's days, with the time of the file that they came from. They count on while that cannot be written.
        self.known: dict[str, tuple[int, Days]] = {}

    def holders(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("[!.]*.json"))

    def days(self, holder: str) -> Days:
        with self.lock:
            if (changed := self._changed(holder)) != self.known.get(holder, (None,))[0]:
                self.known[holder] = (changed, schema.read(Days, self._path(holder), _CURE) or {})
            return self.known[holder][1]

    def add(self, holder: str, model: str, used: Usage) -> None:
        with self.lock:
            days, day = self.days(holder), today()
            models = days.setdefault(day, {})
            models[model] = models.get(model, Usage()) + used
            # On one line: Python indents JSON several times more slowly, and the record grows every day.
            files.write(self._path(holder), json.dumps(days, default=vars).encode())
            self.known[holder] = (self._changed(holder), days)

    def spent(self, holder: str, model: Model, budget: DailyBudget) -> str:
        """Name the part of today's budget that rules this model out, if any does."""
        if not budget.is_set:
            return ""
        models = dict(self.days(holder).get(today(), {}))
        costs = model.price.input or model.price.output
        if costs and budget.cost is not None and sum(used.cost for used in models.values()) >= budget.cost:
            return f"a cost of {budget.cost:g}"
        tokens = sum(used.tokens for name, used in models.items() if ("/" in name) == model.remote)
        return f"{budget.tokens} tokens" if budget.tokens is not None and tokens >= budget.tokens else ""

    def _path(self, holder: str) -> Path:
        return self.folder / f"{holder}.json"

    def _changed(self, holder: str) -> int:
        return self._path(holder).stat().st_mtime_ns if self._path(holder).exists() else 0


def today() -> str:
    return datetime.datetime.now().astimezone().date().isoformat()
