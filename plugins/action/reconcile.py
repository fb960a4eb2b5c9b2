"""Describe the services on the controller, and reconcile the host in one call."""

from __future__ import annotations

import dataclasses
import json
import re
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.model import schema
from ..module_utils.model.description import Service
from ..plugin_utils import hosts, tunnel, values
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    def act(self, inventory: Inventory, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments, shared = dict(self._task.args), inventory.shared
        roles, rewire = arguments.pop("roles", None), boolean(arguments.pop("rewire", False))
        services = inventory.describe(roles) if roles else []
        services += schema.load(list[Service], values.plain(arguments.get("services", []), "services"), "services")
        # As one string. Given a structure, no_log would blank each of its words wherever a diff has it.
        arguments["services"] = json.dumps([dataclasses.asdict(service) for service in services])
        if not arguments.get("user"):
            arguments["user"] = shared["paddock_user"]
        arguments.setdefault("replan", shared["paddock_replan"] and not rewire)
        heard = ""
        if roles is not None or rewire:
            with_pool = rewire or boolean(arguments.get("complete", False))
            host, heard = hosts.with_members(shared, task_vars, with_pool=with_pool)
            if rewire and heard == task_vars.get("__service_result", {}).get("heard"):
                return {"changed": False}
            arguments["host"] = json.dumps(dataclasses.asdict(host))
        result = self._reconcile(arguments, inventory, task_vars)
        return result | {"heard": heard} if heard and not result.get("failed") else result

    def _reconcile(self, arguments: dict[str, Any], inventory: Inventory, task_vars: dict[str, Any]) -> dict[str, Any]:
        if not (inventory.shared["paddock_offline"] and arguments["services"] != "[]"):
            return dict(self._execute_module("paddock.stack.reconcile", arguments, task_vars=task_vars))
        named = re.findall(r'"(?:source|url|\w+_url)": "(https?://[\w.:\[\]-]+)', arguments["services"])
        with tunnel.lend(self._connection, inventory.shared, named) as (port, token):
            relayed = arguments | {"relay": f"http://127.0.0.1:{port}/{token}"}
            return dict(self._execute_module("paddock.stack.reconcile", relayed, task_vars=task_vars))
