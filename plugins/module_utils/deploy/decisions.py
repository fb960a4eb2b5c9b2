"""What has to happen to each service, by how it is running and how it should be."""

from collections.abc import Mapping, Set
from pathlib import Path
from typing import Literal

from ..model.runnable import EGRESS, PUBLISHER, ROUTER, Runnable
from ..render import units
from ..service import fingerprints, health
from ..system.systemd import UnitState
from . import running_code
from .data import DataPlan
from .desired import Deployed, Desired

Action = Literal["none", "start", "restart", "reload", "stop", "remove"]

# A busy host may miss one health check, and restarting a service of Paddock's own cuts every stream through it.
_ASKS = 3


class Decisions:
    def __init__(
        self,
        desired: Desired,
        states: Mapping[str, UnitState],
        should_run: Mapping[str, bool],
        data: DataPlan,
        fetched: Set[str],
    ) -> None:
        self.fetched = fetched
        self.desired, self.layout = desired, desired.layout
        self.states, self.should_run, self.data = states, should_run, data
        # Why, for each service that is started, restarted or reloaded.
        self.reasons: dict[str, str] = {}

    def all(self) -> dict[str, Action]:
        """Return each service's action, in the order in which they are to be done."""
        found = {name: self._decide(deployed) for name, deployed in self.desired.deployed.items()}
        return found | dict.fromkeys(self.desired.previous.keys() - self.desired.deployed.keys(), "remove")

    def _decide(self, deployed: Deployed) -> Action:
        service = deployed.runnable
        state = self.states[f"{service.unit}.service"]
        if not self.should_run.get(service.name, state.wanted):
            return "stop" if state.wanted else "none"
        if not state.wanted:
            return self._because("start", service, "it was not running")
        if reason := self._outdated(deployed):
            return self._because("restart", service, reason)
        # A reload would leave open the connections of a user who has just been taken away.
        if service.name == PUBLISHER and self._changes_in(self.layout.publisher):
            return self._because("restart", service, "its config changed")
        if service.name in (ROUTER, PUBLISHER):  # The router reads its table as it goes.
            return "none" if self._is_well(service) else self._because("restart", service, "it did not answer")
        if service.internal:
            return self._decide_internal(service, active=state.active)
        if service.name not in self.should_run:
            return "none"
        if fingerprints.lost_folders(service.name, self.layout):
            return self._because("restart", service, "a folder that it mounts was replaced")
        sockets = (self.states[f"{units.port_unit(service, name)}.socket"] for name in service.published)
        return "none" if state.active and all(socket.active for socket in sockets) else "restart"

    def _because(self, action: Action, service: Runnable, reason: str) -> Action:
        self.reasons[service.name] = reason
        return action

    def _outdated(self, deployed: Deployed) -> str:
        """Say what a running service was started with that no longer holds, if anything."""
        service = deployed.runnable
        if self.data.concerns(service):
            return "data that it sees is copied or replaced"
        if not self.fetched.isdisjoint(service.read_only):
            return "its program or model had to be fetched"
        wanted = fingerprints.fingerprint(service, deployed.environment, self.layout, self.desired.system)
        if fingerprints.started_with(service.name, self.layout)[0] != wanted:
            if self.layout.code in self.desired.changes.pending:
                return "its set-up differs under this version of Paddock"
            return "what it gets from the host or from other services changed"
        if any(self.layout.units / unit in self.desired.changes.pending for unit in units.names(service)):
            return "its unit was not as Paddock writes it"
        return "Paddock's code in its sandbox changed" if running_code.is_outdated(service, self.layout) else ""

    def _changes_in(self, folder: Path) -> bool:
        return any(path.parent == folder for path in self.desired.changes.pending)

    def _decide_internal(self, service: Runnable, *, active: bool) -> Action:
        config = self.layout.egress_policy if service.name == EGRESS else self.layout.switchboard_config
        if service.name == EGRESS:  # Being asked has it take up its policy.
            answers = in_force = config.exists() and self._is_well(service)
        else:
            answers = any(health.revision(self.layout) for _try in range(_ASKS))
            in_force = answers and self._is_well(service)
        if self._changes_in(config.parent):
            self.reasons[service.name] = "its config changed"
        elif in_force:
            return "none"
        return "reload" if active and answers else "restart"

    def _is_well(self, service: Runnable) -> bool:
        return not all(health.complaint(service, self.layout, relayed=False) for _try in range(_ASKS))
