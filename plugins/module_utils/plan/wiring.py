"""Wire services to each other, and turn each description into something runnable."""

from __future__ import annotations

import dataclasses
import graphlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import PaddockError, suggestion
from ..layout import INSIDE_RUN, Layout
from ..model import trees
from ..model.description import Offer, Service
from ..model.runnable import Artefacts, Runnable
from . import settling


@dataclass(frozen=True)
class Provider:
    service: Service
    offer: Offer

    @property
    def port(self) -> int:
        return self.service.ports[self.offer.port].number


def providers(services: Sequence[Service]) -> dict[str, Provider]:
    return {
        name: Provider(service, _settled(offer, service))
        for service in services
        for name, offer in service.offers.items()
    }


def _settled(offer: Offer, service: Service) -> Offer:
    return dataclasses.replace(offer, facts=_fill(offer.facts, settling.facts(service))) if service.choice else offer


def in_start_order(services: Sequence[Service]) -> list[Service]:
    """Put each service after those that it needs, and refuse a need that nothing meets."""
    offered = providers(services)
    graph = {}
    for service in sorted(services, key=lambda service: service.name):
        needs = service.needs if service.installed else {}
        for capability, need in needs.items():
            if capability not in offered:
                raise PaddockError(
                    f"{service.role} needs {capability}, which no service on this host would offer. "
                    f"Add {need.role} to paddock_services and keep it installed, or remove {service.role} too."
                )
        graph[service.name] = [offered[capability].service.name for capability in needs]
    by_name = {service.name: service for service in services}
    try:
        return [by_name[name] for name in graphlib.TopologicalSorter(graph).static_order()]
    except graphlib.CycleError as error:
        raise PaddockError(f"These services need each other: {', '.join(error.args[1])}. Break the circle.") from None


def wire(
    service: Service, offered: Mapping[str, Provider], artefacts: Artefacts, layout: Layout
) -> tuple[Runnable, dict[str, str]]:
    """Return the runnable service and its environment, less tokens and secrets."""
    facts = _facts(service, offered, artefacts, layout)
    processes = [[artefacts.executable, *map(str, _fill(arguments, facts))] for arguments in service.processes]
    processes[0] += service.extra_args
    for module, *arguments in _fill(service.adapters, facts):
        processes.append([*INSIDE_RUN, f"adapters.{module}", *map(str, arguments)])
    served = {offer.port for offer in service.offers.values()}
    runnable = Runnable(
        name=service.name,
        role=service.role,
        unit=service.unit,
        summary=service.summary,
        executable=artefacts.executable,
        processes=processes,
        version=artefacts.version,
        assistant=service.assistant,
        profile=service.profile,
        network=service.network,
        write_execute=service.write_execute,
        ports=service.ports,
        published=[
            name
            for name, port in service.ports.items()
            if name not in served and (port.socket or service.network != "host")
        ],
        offers={name: _settled(offer, service) for name, offer in service.offers.items()},
        backend=service.choice.backend if service.choice else "cpu",
        cards=service.choice.cards if service.choice else [],
        grants={capability: offered[capability].port for capability in service.needs},
        read_only=[*artefacts.folders, *artefacts.models.values()],
        models=list(artefacts.models.values()),
        links={alias: artefacts.models[name] for name, alias in artefacts.aliases.items()},
        private_mounts=service.private_mounts,
        extra_mounts=service.extra_mounts,
        ask=service.ask,
        tokens=service.tokens,
        secret_names=sorted({*service.tokens, *service.secrets}),
        start_timeout=service.start_timeout,
        stop_timeout=service.stop_timeout,
        stamps=artefacts.stamps,
    )
    if service.config:
        runnable.config_path = service.config.path
        runnable.config = trees.overlay(_fill(service.config.content, facts), service.config.overrides)
        runnable.validate = service.config.validate
    environment = {name: str(value) for name, value in _fill(service.environment, facts).items() if value != ""}
    return runnable, artefacts.environment | environment | service.env


def _facts(service: Service, offered: Mapping[str, Provider], artefacts: Artefacts, layout: Layout) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "home": str(layout.data_home(service.name)),
        "shared": str(layout.shared),
        "private": str(layout.private),
    }
    facts |= {f"models.{name}": path for name, path in (artefacts.models | artefacts.aliases).items()}
    facts |= settling.facts(service)
    for capability in service.needs:
        provider = offered[capability]
        facts[f"{capability}.url"] = f"http://127.0.0.1:{provider.port}/v1"
        facts |= {f"{capability}.{name}": value for name, value in provider.offer.facts.items()}
    return facts


def _fill(value: Any, facts: Mapping[str, Any]) -> Any:
    if isinstance(value, list):
        return [_fill(item, facts) for item in value]
    if not isinstance(value, dict):
        return value
    if "$ref" not in value:
        return {key: _fill(item, facts) for key, item in value.items()}
    if value["$ref"] not in facts:
        if "default" in value:
            return value["default"]
        raise PaddockError(f"A role refers to {value['$ref']}, which is unknown. {suggestion(value['$ref'], facts)}")
    return facts[value["$ref"]]
