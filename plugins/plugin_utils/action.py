"""The base of the action plugins: it reads the inventory, and turns a PaddockError into a failed task."""

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

from ..module_utils.errors import PaddockError
from .inventory import Inventory


class Action(ActionBase):
    def act(self, inventory: Inventory) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.task_vars = task_vars or {}
        try:
            return self.act(Inventory(self.task_vars, self._templar, self._loader))
        except PaddockError as error:
            return {"failed": True, "msg": str(error)}

    def flag(self, name: str, *, default: bool = False) -> bool:
        return bool(boolean(self._task.args.get(name, default)))

    def call(self, module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return dict(self._execute_module(module, arguments, task_vars=self.task_vars))
