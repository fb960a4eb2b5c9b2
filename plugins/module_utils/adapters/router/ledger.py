"""The record of what each assistant has used: a file for each, by day and model."""

import datetime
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
        # The latest day of each holder, so that a request waits for no file.
        self.latest: dict[str, tuple[str, dict[str, Usage]]] = {}

    def holders(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("[!.]*.json"))

    def days(self, holder: str) -> Days:
        return schema.read(Days, self.folder / f"{holder}.json", _CURE) or {}

    def add(self, holder: str, model: str, used: Usage) -> None:
        with self.lock:
            days, day = self.days(holder), today()
            models = days.setdefault(day, {})
            models[model] = models.get(model, Usage()) + used
            self.latest[holder] = (day, models)
            plain = {day: {name: vars(usage) for name, usage in models.items()} for day, models in days.items()}
            files.write(self.folder / f"{holder}.json", files.as_json(plain))

    def spent(self, holder: str, model: Model, budget: DailyBudget) -> str:
        """Name the part of today's budget that rules this model out, if any does."""
        if budget == DailyBudget():
            return ""
        with self.lock:
            if self.latest.get(holder, ("",))[0] != (day := today()):
                self.latest[holder] = (day, self.days(holder).get(day, {}))
            models = self.latest[holder][1]
        costs = model.price.input or model.price.output
        if costs and budget.cost is not None and sum(used.cost for used in models.values()) >= budget.cost:
            return f"a cost of {budget.cost:g}"
        tokens = sum(used.tokens for name, used in models.items() if ("/" in name) == model.remote)
        return f"{budget.tokens} tokens" if budget.tokens is not None and tokens >= budget.tokens else ""


def today() -> str:
    return datetime.datetime.now().astimezone().date().isoformat()
