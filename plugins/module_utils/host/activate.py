"""Bring the running services into line with the desired ones, or put everything back."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping
from typing import Literal

from ..errors import PaddockError
from ..model.runnable import EGRESS, INTERNAL, SWITCHBOARD, Runnable
from ..plan import switchboard, units
from . import health, ports, prepare, runtime, userfiles
from .desired import Deployed, Desired
from .systemd import Manager

Action = Literal["none", "start", "restart", "reload", "stop", "remove"]


class Activation:
    def __init__(self, desired: Desired, should_run: Mapping[str, bool]) -> None:
        """A service that `should_run` leaves out stays running or stopped, as it is."""
        self.desired = desired
        self.layout = desired.layout
        self.manager = Manager(self.layout)
        self.old_units = units.names(*desired.previous.values())
        self.new_units = units.names(*(deployed.runnable for deployed in desired.deployed.values()))
        self.states = self.manager.states(dict.fromkeys(self.old_units + self.new_units))
        self.should_run = {**should_run, **dict.fromkeys(INTERNAL, True)}
        self.actions: dict[str, Action] = {name: self._decide(deployed) for name, deployed in desired.deployed.items()}
        self.actions |= dict.fromkeys(desired.previous.keys() - desired.deployed.keys(), "remove")
        self.touched = {name for name, action in self.actions.items() if action == "remove"}
        self.remarks: list[str] = []

    def refuse_taken_ports(self) -> None:
        """The switchboard binds an offered port even while the service behind it is stopped."""
        services = [deployed.runnable for deployed in self.desired.deployed.values()]
        binding = [s for s in services if s.offered or self.actions[s.name] in ("start", "restart")]
        ports.refuse_taken(binding, ports.held(self.desired.previous, self.states))

    def check_switchboard(self) -> None:
        change = self.desired.changes.after(self.layout.switchboard_config)
        if change is not None:
            argv = [self.desired.system.haproxy, "-c", "-f", "/dev/stdin"]
            done = subprocess.run(argv, input=change, capture_output=True, check=False)
            if done.returncode:
                raise PaddockError(f"HAProxy refuses the switchboard's config:\n{done.stderr.decode(errors='replace')}")

    def carry_out(self) -> None:
        try:
            self._forward()
        except (PaddockError, OSError) as error:
            raise PaddockError(f"{error}\n{self._backward()}") from None
        for name in self.desired.previous.keys() - self.desired.deployed.keys():
            prepare.sweep(self.desired.previous[name], self.layout)

    def _decide(self, deployed: Deployed) -> Action:
        service = deployed.runnable
        state = self.states[f"{service.unit}.service"]
        if not self.should_run.get(service.name, state.wanted):
            return "stop" if state.wanted else "none"
        if not state.wanted:
            return "start"
        code = runtime.folder(self.layout).name
        wanted = prepare.fingerprint(service, deployed.environment, self.layout, self.desired.system, code)
        rewritten = any(self.layout.units / u in self.desired.changes.pending for u in units.names(service))
        if rewritten or prepare.started_with(service.name, self.layout)[0] != wanted:
            return "restart"
        if service.internal:
            return self._decide_internal(service, active=state.active)
        if service.name not in self.should_run:
            return "none"
        if prepare.lost_a_folder(service.name, self.layout):
            return "restart"
        sockets = (self.states[f"{units.port_unit(service, name)}.socket"] for name in service.published)
        return "none" if state.active and all(socket.active for socket in sockets) else "restart"

    def _decide_internal(self, service: Runnable, *, active: bool) -> Action:
        config = self.layout.egress_policy if service.name == EGRESS else self.layout.switchboard_config
        if config not in self.desired.changes.pending and not health.complaint(service, self.layout):
            return "none"
        if service.name == EGRESS:
            answers = config.exists() and not health.complaint(service, self.layout)
        else:
            answers = bool(health.revision(self.layout))
        return "reload" if active and answers else "restart"

    def _forward(self) -> None:
        changes = self.desired.changes
        self.touched |= {name for name, old in self.desired.previous.items() if self._loses_a_unit(old)}
        for name in sorted(self.desired.previous.keys() - self.desired.deployed.keys()):
            self.manager.call("stop", f"{self.desired.previous[name].unit}-exec-*.service")
        self.manager.stop(unit for unit in self.old_units if unit not in self.new_units)
        changes.apply()
        stale = any(state.get("NeedDaemonReload") == "yes" for state in self.states.values())
        if stale or any(path.is_relative_to(self.layout.units) for path in changes.pending):
            self.manager.call("daemon-reload")
        self._make_room()
        for name, deployed in self.desired.deployed.items():
            if self.actions[name] == "none" and name not in INTERNAL and self._hangs(deployed.runnable):
                self.actions[name] = "restart"
            if self.actions[name] != "none":
                self.touched.add(name)
                self._act(self.actions[name], deployed)

    def _make_room(self) -> None:
        """The memory plan holds for the new sizes together, not for some of the old beside some of the new."""
        leaving = [
            s for s in self.desired.previous.values() if s.models and self.actions[s.name] in ("restart", "stop")
        ]
        self.touched |= {service.name for service in leaving}
        self.manager.stop(units.names(*leaving))

    def _hangs(self, service: Runnable) -> bool:
        """A service that is still loading has the rest of its start-up time, and a busy one a little."""
        if not self.should_run.get(service.name) or not health.complaint(service, self.layout):
            return False
        patience = max(10.0, service.start_timeout - self.states[f"{service.unit}.service"].uptime)
        return bool(health.await_answer(service, self.manager, patience))

    def _act(self, action: Action, deployed: Deployed) -> None:
        service = deployed.runnable
        if action == "stop":
            self.manager.stop(units.names(service))
        elif action == "reload":
            self._reload(service)
        else:
            chosen = {} if service.internal else userfiles.read(service, self.layout).environment
            self.remarks += health.restart(service, self.manager, deployed.environment | chosen)

    def _reload(self, service: Runnable) -> None:
        """HAProxy hands its sockets to a new worker, and the old one finishes its streams."""
        if service.name == SWITCHBOARD:
            prepare.make_grant_folders(switchboard.grants(self.desired.stored.present()), self.layout)
            control = str(self.layout.all_grants / switchboard.CONTROL_SOCKET)
            health.exchange(control, b"reload\n", service.start_timeout)
        if problem := health.await_answer(service, self.manager, service.start_timeout):
            raise PaddockError(f"{service.name} did not reload: {problem}. See journalctl --user -u {service.unit}.")

    def _backward(self) -> str:
        """Return a sentence on how the way back went."""
        previous = self.desired.previous
        was_running = [name for name in previous if self.states[f"{previous[name].unit}.service"].wanted]
        try:
            idle = [d.runnable for name, d in self.desired.deployed.items() if name not in was_running]
            self.manager.stop([u for u in self.new_units if u not in self.old_units] + units.names(*idle))
            self.desired.changes.undo()
            for service in idle:
                if service.name not in previous:
                    prepare.sweep(service, self.layout)
            self.manager.call("daemon-reload")
            self.manager.stop(units.names(*(s for s in previous.values() if s.models and s.name in self.touched)))
        except (PaddockError, OSError) as error:
            return f"Going back to the previous set-up failed too: {error}"
        returning = (previous[name] for name in self.touched.intersection(was_running))
        in_order = sorted(returning, key=lambda service: (not service.internal, len(service.grants)))
        failures = [failure for service in in_order if (failure := self._bring_back(service))]
        return "\n".join(failures) or "Every service is back as it was before this run."

    def _bring_back(self, service: Runnable) -> str:
        """Return a failure instead of raising it, so that the other services still come back."""
        try:
            old = Deployed(service, prepare.stored_environment(service.name, self.desired.stored))
            self._act("reload" if self.actions[service.name] == "reload" else "restart", old)
        except (PaddockError, OSError) as error:
            return f"Going back to the previous set-up failed too: {error}"
        return ""

    def _loses_a_unit(self, service: Runnable) -> bool:
        return any(unit not in self.new_units for unit in units.names(service))
