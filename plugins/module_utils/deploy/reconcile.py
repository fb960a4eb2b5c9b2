"""One run over one host: plan everything, check it, fetch, then activate."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from ..errors import PaddockError
from ..install import artefacts, own_code, web
from ..install.depot import Depot
from ..layout import Layout
from ..model.description import Service, Virtual
from ..model.runnable import INTERNAL, Artefacts
from ..plan import checks, grants, hostwide, memory_choice, memory_report, pooling
from ..sandbox import trial
from ..service import sandbox_setup, transient
from ..state import history, journal, snapshots, store, userfiles
from ..system.info import System
from . import notes, purge
from .activate import Activation
from .data import DataPlan
from .desired import Desired
from .membership import Membership
from .memory_plan import MemoryPlan
from .request import EVERYTHING, Request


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
        host = request.settings_over(stored.host(replaced=request.complete))
        hostwide.check(host)
        services = self._merge(known, given)
        host = pooling.choose(host, services, afresh=request.replan)
        virtual = pooling.virtual(host, services)
        services = grants.by_demand([*services, *virtual])
        names = {service.name for service in given} | {name for name in known if known[name].dormant}
        self.supplied = {service.name: service for service in services if service.name in names and service.installed}
        checks.check_services(services)
        self.depots: dict[str, Depot] = {}
        present = grants.in_start_order([service for service in services if service.state != "absent"])
        present = [service for service in present if not isinstance(service, Virtual)]
        self.memory = MemoryPlan(present, self.supplied, self._depot, afresh=request.replan)
        self.ordered = self.memory.services
        self.old_artefacts = {name: found for name in known if (found := stored.artefacts(name))}
        self.fetches: list[artefacts.Fetch] = []
        self.artefacts = {service.name: self._locate(service) for service in self.ordered if service.installed}
        self.membership = Membership(host, self.ordered, virtual, self.layout)
        self.desired = Desired(stored, System.detect(), self.membership)
        self.desired.restore(request.restored)
        self.desired.describe(self.ordered, [s for s in services if s.state == "absent"], self.artefacts)
        self.data = DataPlan(self.layout, request.incoming, request.occasion)
        self.ledger = history.Ledger(stored, self.desired.changes, host.keep_releases)
        self._record_releases(known)
        for service in request.services if request.new_config else ():
            self.desired.renew_user_files(service.name, service.command)
        should_run = {name: service.state == "started" and request.start for name, service in self.supplied.items()}
        self.paused = [name for name in should_run if should_run[name] and self.layout.pause_mark(name).exists()]
        self.activation = Activation(self.desired, should_run | dict.fromkeys(self.paused, False), self.data)
        self.code_damaged = bool(self.ordered) and not own_code.intact(self.layout)
        self.choices: dict[str, userfiles.Choices] = {}

    def check(self) -> None:
        """Refuse whatever can be known to fail, before the first write."""
        if self.fetches and self.request.relay == web.NOWHERE:
            raise web.DownloadNeededError
        for name, deployed in self.desired.deployed.items():
            starting = self.activation.actions[name] in ("start", "restart")
            if name not in INTERNAL and (starting or name in self.supplied):
                renewed = self.request.new_config and any(name == given.name for given in self.request.services)
                self.choices[name] = userfiles.Choices() if renewed else userfiles.read(deployed.runnable, self.layout)
                sandbox_setup.vet_mounts(deployed.runnable, self.choices[name], self.layout)
        self.activation.refuse_taken_ports()
        artefacts.require_space([*self.fetches, *self.activation.data_steps])
        self.activation.jobs.check()

    def apply(self) -> None:
        if self.desired.deployed or self.desired.previous:
            self.activation.manager.ensure_bus()
        starting = [name for name, action in self.activation.actions.items() if "start" in action]
        if starting:
            trial.require_namespaces()
        self.memory.refuse_closed_cards(starting)
        self.activation.check_switchboard()
        if self.code_damaged:
            own_code.install(self.layout)
        for fetch in self.fetches:
            fetch.run()
        for depot in self.depots.values():
            if depot.verified:
                depot.remember(depot.verified)
        self._validate_configs()
        try:
            self.activation.carry_out()
        except PaddockError:
            purge.delete(
                path for home in self.data.swaps for path in snapshots.folder(home).glob(f"*.{snapshots.PARTIAL}")
            )
            raise
        for name in self.purged:
            purge.delete(self.purged[name])
        if self.purged or self.request.remove:
            self.layout.described.unlink(missing_ok=True)
        self._prune()

    def report(self) -> dict[str, Any]:
        actions, memory = self.activation.actions, self.memory.report()
        deletions = [path for paths in self.purged.values() for path in paths]
        steps = [f"fetch {fetch.what}" for fetch in self.fetches]
        steps += ["install Paddock's own code"] if self.code_damaged else []
        steps += [step.what for step in self.activation.data_steps]
        steps += [f"{action} {name}" for name, action in actions.items() if action != "none"]
        steps += self.activation.jobs.steps()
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
            "memory_table": list(memory_report.table(memory)),
            "member": dataclasses.asdict(self.membership.own) if self.membership.own else None,
            "aside": [swap.saved for swap in self.data.swaps.values()],
            "notes": [*self._notes(), *self.memory.notes(), *self.data.notes, *self.activation.remarks],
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
            pinned = service.name in self.request.artefacts
            services[service.name] = service if pinned else dataclasses.replace(service, choice=earlier)
        return [
            dataclasses.replace(s, state="absent", dormant=False) if s.name in doomed else s for s in services.values()
        ]

    def _depot(self, service: Service) -> Depot:
        if service.name not in self.depots:
            code = own_code.folder(self.layout)
            self.depots[service.name] = Depot(self.layout, service.supply, code, self.request.relay)
        return self.depots[service.name]

    def _locate(self, service: Service) -> Artefacts:
        """A service that was neither supplied nor sized anew keeps the program and models that it has."""
        if service.name in self.request.artefacts:
            return self.request.artefacts[service.name]
        if service.name in self.old_artefacts.keys() - self.supplied.keys() - self.memory.moved:
            return self.old_artefacts[service.name]
        found, fetches = artefacts.locate(memory_choice.concrete(service), self._depot(service))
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
                contents = sandbox_setup.fill(deployed.runnable, deployed.environment, self.choices[name], self.layout)
                if complaint := transient.validate(
                    deployed.runnable, contents, self.layout, own_code.folder(self.layout)
                ):
                    raise PaddockError(f"{name} refuses its config. Correct {service.role}_config:\n{complaint}")

    def _record_releases(self, known: dict[str, Service]) -> None:
        for service in (service for service in self.ordered if service.installed and service.name in known):
            old, had, has = known[service.name], self.old_artefacts.get(service.name), self.artefacts[service.name]
            same = history.same_program(had, has) if had else old.program == service.program
            data = {} if same else self.data.protect(service, self.ordered)
            if had and not service.on_demand and (had != has or history.differences(old, service)):
                self.ledger.retire(old, had, data)
        for name in known.keys() - {service.name for service in self.ordered}:
            self.ledger.forget(name)

    def _prune(self) -> None:
        """Each release that is remembered keeps its program, so that going back needs no download."""
        present = {service.name for service in self.ordered}
        if self.fetches or self.ledger.after or self.old_artefacts.keys() - present:
            releases = self.ledger.remaining(present)
            idle = (found for name, found in self.old_artefacts.items() if name in present - self.artefacts.keys())
            artefacts.prune(self.layout, [*idle, *self.artefacts.values(), *(r.artefacts for r in releases)])
            needed = {path for release in releases for path in release.data.values()}
            purge.delete(path for name in present for path in snapshots.disposable(self.layout.data_home(name), needed))
        if self.layout.code in self.desired.changes.pending:
            own_code.prune(self.layout)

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
        if self.request.check and journal.pending(self.layout):
            yield "A change on this host is under way or was cut short, so this plan may differ from the real one."
        for service in self.ordered:
            name = service.name
            if self.request.complete and all(name != s.name for s in self.request.services):
                yield notes.unlisted(service)
            if name in self.supplied and name in self.choices:
                running = self.activation.should_run[name] and self.activation.actions[name] == "none"
                runnable = self.desired.deployed[name].runnable
                yield from notes.on_settings(service, runnable, self.choices[name], self.layout, left_running=running)
