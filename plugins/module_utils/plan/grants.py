"""Who offers what, who is granted it, and in which order they start."""

import dataclasses
import graphlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import PaddockError, suggestion
from ..model.description import Offer, Service
from . import memory_choice, references


@dataclass(frozen=True)
class Provider:
    service: Service
    offer: Offer

    @property
    def port(self) -> int:
        """Where it appears in a holder's sandbox. 0 means as a UNIX socket only."""
        return self.offer.inside or self.service.ports[self.offer.port].number

    def socket_for(self, holder: str) -> str:
        """Return the name of the provider's port that this holder's connections arrive at."""
        return f"for-{holder}" if self.offer.folder else self.offer.port

    def key_for(self, holder: str) -> str:
        """Return the provider's variable that holds what this holder has to show."""
        return variable("PASSWORD", holder) if self.offer.passwords else self.offer.key


def variable(prefix: str, name: str) -> str:
    return f"{prefix}_{name.upper().replace('-', '_')}"


def providers(services: Sequence[Service]) -> dict[str, Provider]:
    return {
        name: Provider(service, with_chosen_facts(offer, service))
        for service in services
        if not service.dormant
        for name, offer in service.offers.items()
    }


def with_chosen_facts(offer: Offer, service: Service) -> Offer:
    if not service.choice:
        return offer
    facts = memory_choice.facts(service)
    more = {"dimensions": facts["plan.dimensions"]} if offer.api == "embedding" else {}
    return dataclasses.replace(offer, facts=references.fill(offer.facts, facts) | more)


def held(service: Service, offered: Mapping[str, Provider]) -> dict[str, Provider]:
    """Return a service's grants by capability. An optional need goes unmet if the host has nothing, or too little."""
    found = {}
    for capability, need in service.needs.items():
        if capability in offered:
            facts = offered[capability].offer.facts
            if not need.optional or all(facts.get(fact, 0) >= least for fact, least in need.at_least.items()):
                found[capability] = offered[capability]
    return found


def holders(capability: str, services: Sequence[Service]) -> list[Service]:
    offered = providers(services)
    return sorted((s for s in services if s.installed and capability in held(s, offered)), key=lambda s: s.name)


def keys_for_holder(service: Service, offered: Mapping[str, Provider]) -> dict[str, Provider]:
    """Return the grants whose keys the switchboard cannot add, by the variable in which the holder gets each."""
    return {
        variable("PADDOCK_KEY", capability): provider
        for capability, provider in held(service, offered).items()
        if provider.offer.passwords or (provider.offer.key and service.network == "host")
    }


def by_demand(services: Sequence[Service]) -> list[Service]:
    """Set the state of each on-demand service. It runs while it has a user and something to pass on."""
    present = [service for service in services if service.state != "absent"]
    offered = {name for service in present for name in service.offers}

    def decide(service: Service) -> Service:
        if not service.on_demand or not (service.state == "started" or service.dormant):
            return service
        users = [other for other in present if other.needs.keys() & service.offers.keys()]
        if service.implied and not users:
            return dataclasses.replace(service, state="absent", dormant=False)
        runs = bool(offered & service.needs.keys()) and (not service.implied or any(u.installed for u in users))
        # It takes a port of the host, which another account may want, only if asked or for a holder out there.
        on_host = not service.implied or any(user.network == "host" for user in users)
        ports = dict(service.ports)
        for offer in (offer for offer in service.offers.values() if offer.inside):
            ports[offer.port] = dataclasses.replace(ports[offer.port], number=offer.inside if on_host else 0)
        return dataclasses.replace(service, state="started" if runs else "uninstalled", dormant=not runs, ports=ports)

    return [decide(service) for service in services]


def in_start_order(services: Sequence[Service]) -> list[Service]:
    """Put each service after those that it needs, and refuse a need that nothing meets."""
    offered = providers(services)
    graph = {}
    for service in sorted(services, key=lambda service: service.name):
        needs = service.needs if service.installed else {}
        unmet = [name for name, need in needs.items() if name not in offered and not need.optional]
        for capability in unmet or (c for c, need in needs.items() if need.peer and not offered[c].service.assistant):
            raise PaddockError(_unmet(service, capability, services))
        graph[service.name] = [offered[c].service.name for c, need in needs.items() if c in offered and not need.peer]
    by_name = {service.name: service for service in services}
    try:
        return [by_name[name] for name in graphlib.TopologicalSorter(graph).static_order()]
    except graphlib.CycleError as error:
        raise PaddockError(f"These services need each other: {', '.join(error.args[1])}. Break the circle.") from None


def _unmet(service: Service, capability: str, services: Sequence[Service]) -> str:
    need = service.needs[capability]
    if need.peer:
        known = (name for other in services if other.assistant and other is not service for name in other.offers)
        return (
            f"{service.role}_peers lists {need.role}, which is not an assistant on this host with an API for peers. "
            f"{suggestion(capability, known)}"
        )
    return (
        f"{service.role} needs {capability}, which no service on this host would offer. "
        f"Add {need.role} to paddock_services and keep it installed, or remove {service.role} too. "
        "To use another host's, give both the same paddock_pool, and have both in one run."
    )
