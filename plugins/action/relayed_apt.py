"""Run apt, through the controller for a host with no route out."""

from __future__ import annotations

from typing import Any

from ..plugin_utils import tunnel
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    def act(self, inventory: Inventory, task_vars: dict[str, Any]) -> dict[str, Any]:
        if not inventory.shared["paddock_offline"]:
            return self._apt(task_vars)
        with tunnel.lend(self._connection, inventory.shared, []) as (port, token):
            proxy = {"http_proxy": f"http://paddock:{token}@127.0.0.1:{port}", "no_proxy": ""}
            self._task.environment = [*(self._task.environment or []), proxy]
            return self._apt(task_vars)

    def _apt(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        return dict(self._execute_module("ansible.legacy.apt", dict(self._task.args), task_vars=task_vars))
