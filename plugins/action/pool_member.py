"""Prepare a host to join the pool that its inventory names."""

import dataclasses
import json
from typing import Any

from ..module_utils.model.host import Host
from ..plugin_utils import hosts
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    def act(self, inventory: Inventory) -> dict[str, Any]:
        host = hosts.settings(inventory, with_pool=True)
        user = self._task.args.get("user") or inventory.shared["paddock_user"]
        only_pool = json.dumps(dataclasses.asdict(Host(host.name, pool=host.pool)))
        result = self.call("paddock.stack.pool_member", {"user": user, "host": only_pool})
        if result.get("changed") and host.pool:
            left_out = hosts.members(host.pool.name, inventory).keys() - set(self.task_vars["ansible_play_hosts"])
            if names := ", ".join(sorted(left_out)):
                self._display.warning(
                    f"{host.name} is new to its pool, and is refused by {names} until a run has them both."
                )
        return result
