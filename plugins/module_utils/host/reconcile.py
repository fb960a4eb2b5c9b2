"""One run over one host: plan everything, check it, fetch, then activate."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..errors import PaddockError
from ..install import artefacts
from ..install.depot import Depot
from ..layout import Layout
from ..model.description import Service
from ..model.runnable import INTERNAL, Artefacts
from ..plan import checks, egress, grants, settling
from ..sandbox import trial
from ..sandbox.system import System
from . import prepare, purge, runtime, store, transient, userfiles
from .activate import Activation
from .desired import Desired
from .memory_plan import MemoryPlan

EVERYTHING = "all"


@dataclass
class Request:
    services: list[Service] = field(default_factory=list)
    # Stored services to make absent, and those whose data is to be deleted as well.
    remove: list[str] = field(default_factory=list)
    purge: list[str] = field(default_factory=list)
    # The services are the host's whole list, so any others are worth a word.
    complete: bool = False
    check: bool = False
    start: bool = True
    new_config: bool = False
    # Make the memory plan's choices again.
    replan: bool = False
    lock_timeout: float = 60


def reconcile(request: Request, layout: Layout) -> dict[str, Any]:
    stored = store.Store(layout)
    with _exclusive(request, stored):
        run = _Run(request, stored)
        run.check()
        if not request.check:
            run.apply()
        return run.report()


@contextlib.contextmanager
def _exclusive(request: Request, stored: store.Store) -> Iterator[None]:
    if request.check or not (request.services or stored.layout.state.exists()):
        yield
    else:
        with stored.lock(request.lock_timeout):
            yield


class _Run:
    def __init__(self, request: Request, stored: store.Store) -> None:
        """Plan, over the stored services and the supplied ones. Nothing is written."""
        self.request, self.stored, self.layout = request, stored, stored.layout
        checks.check_services(request.services)
        known = stored.descriptions(replaced={service.name for service in request.services})
        self.purged = purge.select(request.purge, list(known.values()), self.layout)
        # What the user has deployed by name is not replaced by the copy that another role brings along.
        listed = {name for name, service in known.items() if not service.implied and service.state != "absent"}
        given = [s for s in request.services if not (s.implied and s.state == "started" and s.name in listed)]
        services = grants.by_demand(self._merge(known, given))
        names = {service.name for service in given} | {name for name in known if known[name].dormant}
        self.supplied = {service.name: service for service in services if service.name in names and service.installed}
        checks.check_services(services)
        self.depots: dict[str, Depot] = {}
        present = grants.in_start_order([service for service in services if service.state != "absent"])
        self.memory = MemoryPlan(present, self.supplied, self._depot, afresh=request.replan)
        self.ordered = self.memory.services
        self.old_artefacts = {name: found for name in known if (found := stored.artefacts(name))}
        self.fetches: list[artefacts.Fetch] = []
        self.artefacts = {service.name: self._locate(service) for service in self.ordered if service.installed}
        self.desired = Desired(stored, System.detect())
        self.desired.describe(self.ordered, [s for s in services if s.state == "absent"], self.artefacts)
        for service in request.services if request.new_config else ():
            self.desired.renew_user_files(service.name, service.command)
        should_run = {name: service.state == "started" and request.start for name, service in self.supplied.items()}
        self.paused = [name for name in should_run if should_run[name] and self.layout.pause_mark(name).exists()]
        self.activation = Activation(self.desired, should_run | dict.fromkeys(self.paused, False))
        self.code_damaged = bool(self.ordered) and not runtime.intact(self.layout)
        self.choices: dict[str, userfiles.Choices] = {}

    def check(self) -> None:
        """Refuse whatever can be known to fail, before the first write."""
        for name, deployed in self.desired.deployed.items():
            starting = self.activation.actions[name] in ("start", "restart")
            if name not in INTERNAL and (starting or name in self.supplied):
                renewed = self.request.new_config and any(name == given.name for given in self.request.services)
                self.choices[name] = userfiles.Choices() if renewed else userfiles.read(deployed.runnable, self.layout)
                prepare.vet_mounts(deployed.runnable, self.choices[name], self.layout)
        self.activation.refuse_taken_ports()
        artefacts.require_space(self.fetches)

    def apply(self) -> None:
        if self.desired.deployed or self.desired.previous:
            self.activation.manager.ensure_bus()
        starting = [name for name, action in self.activation.actions.items() if "start" in action]
        if starting:
            trial.require_namespaces()
        self.memory.refuse_closed_cards(starting)
        self.activation.check_switchboard()
        if self.code_damaged:
            runtime.install(self.layout)
        for fetch in self.fetches:
            fetch.run()
        for depot in self.depots.values():
            if depot.verified:
                depot.remember(depot.verified)
        self._validate_configs()
        self.activation.carry_out()
        for name in self.purged:
            purge.delete(self.purged[name])
        self._prune()

    def report(self) -> dict[str, Any]:
        actions, memory = self.activation.actions, self.memory.report()
        deletions = [path for paths in self.purged.values() for path in paths]
        steps = [f"fetch {fetch.what}" for fetch in self.fetches]
        steps += ["install Paddock's own code"] if self.code_damaged else []
        steps += [f"{action} {name}" for name, action in actions.items() if action != "none"]
        steps += [f"delete {path}" for path in deletions]
        secrets = [secret for deployed in self.desired.deployed.values() for secret in deployed.secrets]
        plan = [{"prepared": "".join(f"plan: {step}\n" for step in steps)}] if steps else []
        return {
            "changed": bool(steps or self.desired.changes.pending),
            "steps": steps,
            "files": [str(path) for path in self.desired.changes.pending],
            "kept": [str(path) for path in self.desired.replaced_files],
            "services": {service.name: self._summary(service) for service in self.ordered},
            "memory": memory,
            "memory_table": list(settling.table(memory)),
            "notes": [*self._notes(), *self.memory.notes(), *self.activation.remarks],
            "diff": self.desired.changes.diffs(secrets) + plan,
        }

    def _merge(self, known: dict[str, Service], given: list[Service]) -> list[Service]:
        doomed = {service.name for service in given if service.state == "absent"} | self.purged.keys()
        for name in self.request.remove:
            doomed |= set(known) if name == EVERYTHING else {store.find(name, list(known.values())).name}
        doomed |= {service.name for service in known.values() if service.part_of in doomed}
        services = dict(known)
        for service in (service for service in given if service.state != "absent"):
            earlier = known[service.name].choice if service.name in known and service.inference else None
            services[service.name] = dataclasses.replace(service, choice=earlier)
        return [
            dataclasses.replace(s, state="absent", dormant=False) if s.name in doomed else s for s in services.values()
        ]

    def _depot(self, service: Service) -> Depot:
        if service.name not in self.depots:
            self.depots[service.name] = Depot(self.layout, service.supply, runtime.folder(self.layout))
        return self.depots[service.name]

    def _locate(self, service: Service) -> Artefacts:
        """A service that was neither supplied nor sized anew keeps the program and models that it has."""
        if service.name in self.old_artefacts.keys() - self.supplied.keys() - self.memory.moved:
            return self.old_artefacts[service.name]
        found, fetches = artefacts.locate(settling.concrete(service), self._depot(service))
        self.fetches += [fetch for fetch in fetches if all(fetch.target != other.target for other in self.fetches)]
        return found

    def _validate_configs(self) -> None:
        for name, service in self.supplied.items():
            deployed, before = self.desired.deployed[name], self.desired.previous.get(name)
            if (
                service.config
                and service.config.overrides
                and (not before or before.config != deployed.runnable.config)
            ):
                contents = prepare.fill(deployed.runnable, deployed.environment, self.choices[name], self.layout)
                if complaint := transient.validate(
                    deployed.runnable, contents, self.layout, runtime.folder(self.layout)
                ):
                    raise PaddockError(f"{name} refuses its config. Correct {service.role}_config:\n{complaint}")

    def _prune(self) -> None:
        """An upgrade keeps the program that it replaces, so that going back needs no download."""
        present = {service.name for service in self.ordered}
        if self.fetches or self.old_artefacts.keys() - present:
            old = (found for name, found in self.old_artefacts.items() if name in present)
            artefacts.prune(self.layout, [*old, *self.artefacts.values()])
        if self.layout.code in self.desired.changes.pending:
            runtime.prune(self.layout)

    def _summary(self, service: Service) -> dict[str, Any]:
        return {
            "role": service.role,
            "state": service.state,
            "action": self.activation.actions.get(service.name, "none"),
            "ports": {name: port.number for name, port in service.ports.items()},
        }

    def _notes(self) -> Iterator[str]:
        for name in self.paused:
            yield f"{name} is paused, and stays so. Run paddock resume."
        for service in self.ordered:
            name = service.name
            if self.request.complete and all(name != given.name for given in self.request.services):
                yield (
                    f"{service.role} is on this host but not in paddock_services, and is kept as it is. "
                    f"To remove it, list it with {service.role}_state: absent."
                )
            if name not in self.supplied or name not in self.choices:
                continue
            yield from egress.notes(service)
            if names := userfiles.shadowed(service, self.choices[name]):
                where = " and ".join(map(str, userfiles.paths(self.desired.deployed[name].runnable, self.layout)))
                yield f"Your settings in {where} shadow these inventory values: {', '.join(names)}."
            running = self.activation.should_run[name] and self.activation.actions[name] == "none"
            if running and prepare.started_with(name, self.layout)[1] != prepare.choices_fingerprint(
                self.choices[name]
            ):
                yield f"Your edits to the settings of {name} are not in force yet. Run {service.command} restart."
