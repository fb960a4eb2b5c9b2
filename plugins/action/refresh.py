"""Reconcile a host with the code that it has, describing only the roles that it asks for."""

from __future__ import annotations

import dataclasses
import json
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.install import own_code
from ..plugin_utils import fingerprints, hosts
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    _VALID_ARGS = frozenset(["roles", "complete"])

    def act(self, inventory: Inventory, task_vars: dict[str, Any]) -> dict[str, Any]:
        chosen, shared = inventory.choose(self._task.args.get("roles")), inventory.shared
        if not (chosen and all(role.is_own for role in chosen.values())):
            return {"changed": False, "done": False}
        complete = boolean(self._task.args.get("complete", False))
        host, heard = hosts.with_members(shared, task_vars, with_pool=complete)
        described: dict[str, Any] = {}
        offer = {
            "version": own_code.version(),
            "models_dir": shared["paddock_models_dir"],
            "host": dataclasses.asdict(host),
            "roles": list(chosen),
            "complete": complete,
            "replan": shared["paddock_replan"],
            "check": bool(self._task.check_mode),
            "fingerprints": fingerprints.of_roles(inventory, chosen),
            "described": described,
        }
        while True:
            arguments = {"user": shared["paddock_user"], "offer": json.dumps(offer)}
            result = dict(self._execute_module("paddock.stack.refresh", arguments, task_vars=task_vars))
            wanted = [inventory.find(name) for name in result.pop("wanted", []) if name not in described]
            if not wanted:
                return result | {"heard": heard} if heard and result.get("done") else result
            for role in wanted:
                inventory.check_spelling([*chosen.values(), role])
                described[role.name] = [dataclasses.asdict(service) for service in inventory.services_of(role)]
