"""What a host serves to its pool, and which of the pool's servers it uses."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import PaddockError
from ..model.description import Offer, Port, Service, Virtual
from ..model.host import Host, Member, Served
from ..model.sources import Program
from . import grants
from .sources import short_hash

METRICS = "metrics"
_METRICS_PORT = 50201
# What other hosts may offer. Anything else that one of them claims to serve is ignored.
CAPABILITIES = ("chat", "side-chat", "embedding", "rerank", "transcription", "speech")
# Among the grants: the capabilities that this host is telling the others to stay away from.
DRAINING = "draining.list"
# How often a host asks after each server.
CHECK_SECONDS = 2


@dataclass
class PoolView:
    """All that the switchboard has to know of the pool."""

    host: Host = field(default_factory=Host)
    own: Member | None = None
    # Changes with any other member's certificate.
    trust: str = ""

    def servers(self, capability: str, provider: grants.Provider) -> dict[str, Member]:
        """Return the members with the provider's model and enough context, or none if this host is the only one."""
        if not (self.host.pool and self.own and capability in CAPABILITIES):
            return {}
        model, context = self.model(capability), provider.offer.facts.get("context", 0)
        found = {
            name: member
            for name, member in (self.host.pool.known | {self.host.name: self.own}).items()
            if (served := member.serves.get(capability)) and served.facts.get("context", 0) >= context
            if served.model == model
        }
        return found if found.keys() - {self.host.name} else {}

    def model(self, capability: str) -> str:
        if self.own and capability in self.own.serves:
            return self.own.serves[capability].model
        return self.host.pool.models.get(capability, "") if self.host.pool else ""


def served(services: Sequence[Service]) -> dict[str, Served]:
    found = {}
    for capability, provider in grants.providers(services).items():
        service, offer = provider.service, provider.offer
        if capability in CAPABILITIES and service.state == "started" and service.choice and service.inference:
            marks = sorted(header.mark for header in service.choice.profiles.values())
            model = short_hash(*marks, service.choice.vector_space)
            exact = service.inference.guards_vectors
            found[capability] = Served(service.role, provider.port, model, offer.routes, offer.facts, exact)
    return found


def choose(host: Host, services: Sequence[Service], *, afresh: bool) -> Host:
    """Choose the pool's model for each capability: the same while any server has it, or else that with most slots."""
    if not host.pool:
        return host
    local = {name for service in services if service.state != "absent" for name in service.offers}
    # A choice outlasts its servers, so that another model of embeddings cannot slip in after a gap.
    models = {name: model for name, model in host.pool.models.items() if name not in local}
    for capability in (name for name in CAPABILITIES if name not in local):
        offers = _sufficient(capability, host.pool.known, services)
        if not offers or (not afresh and any(offer.model == models.get(capability) for offer in offers)):
            continue
        wanted = any(capability in service.needs for service in services if service.installed)
        if capability in models and offers[0].exact and wanted and not afresh:
            raise PaddockError(
                f"The pool no longer has the model for {capability} that this host has used, so vectors that are "
                "already stored would not match new ones. Put it back or, if you will index everything again, run "
                "once with -e paddock_replan=true."
            )
        slots = {o.model: sum(p.facts.get("slots", 1) for p in offers if p.model == o.model) for o in offers}
        models[capability] = max(slots, key=slots.__getitem__)
    return dataclasses.replace(host, pool=dataclasses.replace(host.pool, models=models))


def virtual(host: Host, services: Sequence[Service]) -> list[Virtual]:
    """Return a service for each capability that only other hosts have, and one for the metrics if any needs them."""
    found = []
    members = host.pool.known if host.pool else {}
    for capability, model in sorted(host.pool.models.items()) if host.pool else ():
        if offers := [offer for offer in _sufficient(capability, members, services) if offer.model == model]:
            least = min(offers, key=lambda offer: offer.facts.get("context", 0))
            variables = {"context": f"{least.role}_context on the hosts of the pool"}
            offer = Offer("api", least.routes, least.facts, variables)
            found.append(_virtual(capability, offer, Port(least.port, f"{least.role}_port of the pool")))
    if any(METRICS in service.needs for service in services if service.installed):
        hosts = sorted({host.name if host.pool else "localhost", *(name for name in members if members[name].port)})
        offer = Offer("api", ["/metrics"], {"hosts": hosts}, fronted=False)
        found.append(_virtual(METRICS, offer, Port(_METRICS_PORT, "Paddock's port for metrics")))
    return found


def _sufficient(capability: str, members: Mapping[str, Member], services: Sequence[Service]) -> list[Served]:
    """Return the servers that have enough for every holder or, if none has, all of them."""
    offers = [member.serves[capability] for member in members.values() if capability in member.serves]
    needs = (service.needs[capability] for service in services if service.installed and capability in service.needs)
    least = max((need.at_least.get("context", 0) for need in needs), default=0)
    return [offer for offer in offers if offer.facts.get("context", 0) >= least] or offers


def _virtual(capability: str, offer: Offer, port: Port) -> Virtual:
    return Virtual(
        name=f"paddock-pool-{capability}",
        role="paddock_pool",
        summary=capability,
        program=Program("path", executable="/bin/false"),
        processes=[[]],
        state="uninstalled",
        ports={offer.port: port},
        offers={capability: offer},
    )
