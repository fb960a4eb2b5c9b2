"""What the action plugins share."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import PaddockError
from .inventory import Inventory


class Action(ActionBase):
    def act(self, inventory: Inventory, task_vars: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            return self.act(Inventory(task_vars or {}, self._templar, self._loader), task_vars or {})
        except PaddockError as error:
            return {"failed": True, "msg": str(error)}
