"""Enrol a host with the pool settings of its inventory."""

from __future__ import annotations

import dataclasses
import json
from typing import Any

from ..module_utils.model.host import Host
from ..plugin_utils import hosts
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    def act(self, inventory: Inventory, task_vars: dict[str, Any]) -> dict[str, Any]:
        host = hosts.settings(inventory.shared, task_vars, with_pool=True)
        arguments = {
            "user": self._task.args.get("user") or inventory.shared["paddock_user"],
            "host": json.dumps(dataclasses.asdict(Host(host.name, pool=host.pool))),
        }
        result: dict[str, Any] = self._execute_module("paddock.stack.pool_member", arguments, task_vars=task_vars)
        if result.get("changed") and host.pool:
            left_out = hosts.members(host.pool.name, task_vars).keys() - set(task_vars["ansible_play_hosts"])
            if left_out:
                self._display.warning(
                    f"{host.name} is new to its pool, and is refused by {', '.join(sorted(left_out))} "
                    "until a run has them both."
                )
        return result
