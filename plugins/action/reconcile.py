"""Describe the services on the controller, and reconcile the host in one call."""

from __future__ import annotations

import dataclasses
import json
from typing import Any

from ..module_utils.model import schema
from ..module_utils.model.description import Service
from ..plugin_utils import values
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    def act(self, inventory: Inventory, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments = dict(self._task.args)
        roles = arguments.pop("roles", None)
        services = inventory.describe(roles) if roles else []
        services += schema.load(list[Service], values.plain(arguments.get("services", []), "services"), "services")
        # As one string. Given a structure, no_log would blank each of its words wherever a diff has it.
        arguments["services"] = json.dumps([dataclasses.asdict(service) for service in services])
        if not arguments.get("user"):
            arguments["user"] = inventory.shared["paddock_user"]
        arguments.setdefault("replan", inventory.shared["paddock_replan"])
        result: dict[str, Any] = self._execute_module("paddock.stack.reconcile", arguments, task_vars=task_vars)
        return result
