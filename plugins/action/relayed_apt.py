"""Run apt, through the controller for a host with no route out."""

from typing import Any

from ..module_utils.install.web import RELAY_SECONDS
from ..plugin_utils import tunnel
from ..plugin_utils.action import Action
from ..plugin_utils.inventory import Inventory


class ActionModule(Action):
    def act(self, inventory: Inventory) -> dict[str, Any]:
        with self.watch("Installing system packages"):
            return self._apt(inventory)

    def _apt(self, inventory: Inventory) -> dict[str, Any]:
        if not inventory.shared["paddock_offline"]:
            return self.call("ansible.legacy.apt", dict(self._task.args))
        # The controller answers only when it has the whole file. apt would wait 30 s, and has no variable for that.
        config = f"{self._make_tmp_path()}/apt.conf"
        self._transfer_data(config, f'Acquire::http::Timeout "{RELAY_SECONDS}";\n')
        with tunnel.forward(self._connection, inventory.shared, []) as (port, token):
            proxy = {"http_proxy": f"http://paddock:{token}@127.0.0.1:{port}", "no_proxy": ""}
            self._task.environment = [*(self._task.environment or []), proxy | {"APT_CONFIG": config}]
            return self.call("ansible.legacy.apt", dict(self._task.args))
