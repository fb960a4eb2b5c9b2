"""Order a rolling deployment, and report on it."""

from typing import Any

from ..plugin_utils import rolling
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    _requires_connection = False
    _VALID_ARGS = frozenset(["step"])

    def act(self, inventory: Inventory) -> dict[str, Any]:
        hostvars, present = self.task_vars["hostvars"], self.task_vars["ansible_play_hosts"]
        everyone = self.task_vars["ansible_play_hosts_all"]
        if self._task.args["step"] == "order":
            kinds = {str(host): inventory.kind_of(hostvars[host].get("paddock_services")) for host in present}
            batches = rolling.order(kinds, inventory.shared["paddock_batches"])
            if any(rolling.unready(hostvars[host]) for host in everyone if host not in present):
                batches["before"] = dict.fromkeys(kinds, len(everyone))  # More than can ever be done.
            return {"changed": False, **batches}
        outcomes = {
            str(host): rolling.outcome(hostvars[host], in_play=host in present, check=self._task.check_mode)
            for host in everyone
        }
        return {"changed": False, "table": rolling.table(outcomes)}
