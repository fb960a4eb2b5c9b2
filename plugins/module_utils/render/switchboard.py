"""The switchboard: one HAProxy that carries every grant and serves the inference ports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from ..layout import INSIDE_CONFIG, INSIDE_GRANTS, INSIDE_PORTS
from ..model.description import Service, Virtual
from ..model.routing_table import COUNT_TOKENS, HOLDER
from ..model.runnable import OWNER, SWITCHBOARD, Runnable
from ..plan import egress, models
from ..plan.grants import Provider, held, holders, providers
from ..plan.pooling import METRICS, PoolView
from ..plan.sources import short_hash
from ..system.info import System
from . import backends, balancing, callers, haproxy, model_routes, outbound, shares

# Answers with the revision of the config that is really in force.
REVISION_SOCKET = "revision.sock"
# HAProxy's own command line, on which a reload is asked for.
CONTROL_SOCKET = "control.sock"
STATS_SOCKET = "stats.sock"

# A connection that is passed on unread may be idle for days, and would keep the worker of an old config alive.
_GLOBAL = f"""\
# Managed by Paddock. Changes are overwritten.
global
  maxconn {{connections}}
  no strict-limits
  nbthread 1
  noreuseport
  hard-stop-after 2h
  max-spread-checks 200ms
  stats socket {INSIDE_GRANTS}/{STATS_SOCKET} mode 600 level user

defaults
  mode tcp
  retries 0
  timeout connect 5s
  timeout client 20d
  timeout server 20d
"""
# A local model can take a long time over a long prompt, and sends nothing meanwhile.
_HTTP = f"""\
defaults
  mode http
  option abortonclose
  option http-no-delay
  option idle-close-on-response
  retries 0
  timeout connect 5s
  timeout http-request 30s
  timeout http-keep-alive 1m
  timeout queue 1h
  timeout client 1h
  timeout server 1h
  http-error {haproxy.error(503, "This cannot be served now. Try again, or run paddock doctor.")}
"""
# For `paddock activity`. Nothing in a line is the caller's own text.
_LOG_CALLS = """\
  log stdout format raw daemon
  log-format "call %f %ST %[var(txn.began)]"
  http-request set-var(txn.began) date(0,ms)
  http-request set-log-level silent if METH_GET
"""


def runnable(program: str) -> Runnable:
    control = f"unix@{INSIDE_GRANTS}/{CONTROL_SOCKET},mode,600"
    return Runnable(
        name=SWITCHBOARD,
        role="",
        unit=SWITCHBOARD,
        summary="switchboard between services",
        executable=program,
        processes=[[program, "-W", "-db", "-S", control, "-f", f"{INSIDE_CONFIG}/haproxy.cfg"]],
        network="host",
        start_timeout=30,
    )


def render(
    services: Sequence[Service],
    keys: Mapping[str, str],
    policy: egress.Policy,
    pool_view: PoolView | None = None,
    authorities: str = System.authorities,
    digest: str = "",
) -> str:
    """Render the config, given keys by capability. Every word in it has passed the checks, and none is users' text.

    `authorities` is the file of those that the host trusts. HAProxy reads it only as it loads a config, hence `digest`.
    """
    offered, pool_view = providers(services), pool_view or PoolView()
    sections = [shares.TABLE, *_streams(services, offered), _HTTP]
    for capability, provider in sorted(item for item in offered.items() if item[1].offer.routes):
        sections += _provider_sections(capability, provider, services, pool_view)
    for holder, capability in grants(services):
        if capability in offered and offered[capability].offer.routes:
            sections += _grant_sections(holder, capability, offered[capability], keys.get(capability, ""), pool_view)
    sections += _router_sections(services, keys, pool_view)
    sections += [balancing.pool_frontend(pool_view, keys)] if pool_view.own else []
    sections += [balancing.OWN_METRICS] if pool_view.own or METRICS in offered else []
    sections += [section for s in services if s.installed for section in outbound.sections(s, policy, authorities)]
    sections += [f"# Trusting {digest}\n"] * any(authorities in section for section in sections)
    return _with_revision("\n".join([_GLOBAL.format(connections=shares.total(sections)), *sections]))


def is_whole(config: str) -> bool:
    return config == _with_revision(config.rpartition("\nfrontend paddock.revision\n")[0])


def _with_revision(body: str) -> str:
    return (
        f"{body}\nfrontend paddock.revision\n"
        f"  bind unix@{INSIDE_GRANTS}/{REVISION_SOCKET} mode 600\n"
        f"  http-request return status 200 content-type text/plain string {short_hash(body)}\n"
    )


def revision(config: str) -> str:
    return config.rpartition(" ")[2].strip()


def grants(services: Sequence[Service]) -> list[tuple[str, str]]:
    """List who holds which capability. Each pair has a folder of its own for its socket."""
    offered = providers(services)
    found = [(OWNER, capability) for capability, provider in offered.items() if not provider.offer.folder]
    for service in (service for service in services if service.installed):
        own = (*held(service, offered), *egress.grants(service), *models.grant(service))
        found += [(service.name, capability) for capability in own]
        found += [(service.name, f"host-{port:d}") for port in service.host_ports]
    return sorted(set(found))


def granted_in(config: str) -> list[tuple[str, str]]:
    return re.findall(rf"bind unix@{INSIDE_GRANTS}/([^/ ]+)/([^/ ]+)/socket", config)


def bound_in(config: str) -> list[tuple[str, int]]:
    """List each TCP address and port that a config binds. An empty address stands for all those of IPv4."""
    return [(address, int(port)) for address, port in re.findall(r"^  bind ([\d.:]*):(\d+)", config, re.MULTILINE)]


def _router_sections(services: Sequence[Service], keys: Mapping[str, str], pool_view: PoolView) -> Iterator[str]:
    if not models.need_router(services):
        return
    yield from (*model_routes.backends(), model_routes.onward(services, keys, pool_view))
    for service in (service for service in services if service.installed and models.grant(service)):
        yield from model_routes.listed_models(service, _LOG_CALLS, pool_view)
    if port := models.one_port(services, pool_view):
        yield from model_routes.one_port(services, port)


def _provider_sections(
    capability: str, provider: Provider, services: Sequence[Service], pool_view: PoolView
) -> Iterator[str]:
    """Render a capability's backends and host port. For the pool's, there is a port only if a holder needs it."""
    if capability == METRICS:
        yield from balancing.to_metrics(pool_view)[1]
        return
    local, port = not isinstance(provider.service, Virtual), f"  bind 127.0.0.1:{provider.port}\n"
    if servers := pool_view.servers(capability, provider):
        yield from balancing.backends(capability, servers, pool_view)
    if models.is_inference(capability, provider):
        onward = model_routes.to_work() if models.is_routed(capability, provider) else ""
        onward += (balancing.to_pool(capability) if servers else "") + (balancing.to_local(capability) if local else "")
        yield shares.meeting_point(capability, onward)
    if local:
        yield from backends.render(capability, provider, queued=models.is_inference(capability, provider))
    head, caller = f"frontend host.{capability}\n{port}", f"host.{capability}"
    if local and provider.service.installed and provider.offer.fronted:
        yield from _frontend(head, caller, capability, provider, _rules(capability, provider), None)
    elif not local and any(holder.network == "host" for holder in holders(capability, services)):
        rules = callers.known(provider.service.visitors) + _routes(capability, provider)
        yield from _frontend(head, caller, capability, provider, rules, pool_view)


def _grant_sections(holder: str, capability: str, provider: Provider, key: str, pool_view: PoolView) -> Iterator[str]:
    """Render a grant's frontend. On the way to a pool no key is added: each host adds its server's own."""
    head, rules = (
        f"frontend grant.{holder}.{capability}\n{haproxy.bind(holder, capability)}",
        _routes(capability, provider),
    )
    head += "" if capability == METRICS else _LOG_CALLS
    if capability == METRICS:
        yield head + shares.of_requests(holder, capability) + rules + balancing.to_metrics(pool_view)[0]
    elif pool_view.servers(capability, provider):
        yield from _frontend(head, holder, capability, provider, rules, pool_view)
    else:
        routed = f" unless {shares.WORK} || {model_routes.ONE_MODEL}" if models.is_routed(capability, provider) else ""
        rules += haproxy.secret_header("Authorization", f"Bearer {key}", routed) if key else ""
        yield from _frontend(head, holder, capability, provider, rules, None)


def _frontend(
    head: str, caller: str, capability: str, provider: Provider, rules: str, pool_view: PoolView | None
) -> Iterator[str]:
    """Render a caller's frontend and queue. They lead to the pool if one is given, and else to the local service."""
    head += shares.of_requests(caller, capability) + rules
    if not models.is_inference(capability, provider):
        yield f"{head}  default_backend {capability}\n"
        return
    on_host = caller.startswith("host.")
    head += model_routes.marking(models.ON_HOST if on_host else caller, capability, provider.offer.routes)
    if pool_view:
        slots = sum(shares.slots(m.serves[capability].facts) for m in pool_view.servers(capability, provider).values())
        head, last = head + balancing.mark_holder(caller, pool_view), balancing.to_pool(capability)
    else:
        slots = shares.slots(provider.offer.facts)
        head, last = f"{head}  http-request del-header {HOLDER}\n", balancing.to_local(capability)
    # Where all of a queue's work is for the router, it need not go by the meeting point.
    all_routed = not on_host and models.is_routed(capability, provider) and shares.work(capability) == shares.WORK
    server = model_routes.SOCKET if all_routed else ""
    choice, queue = shares.own_queue(caller, capability, slots or 1, server)
    if all_routed and COUNT_TOKENS in provider.offer.routes:
        counting, lane = model_routes.counting(caller, capability)
        choice, queue = choice + counting, queue + lane
    yield from (head + choice + model_routes.to_descriptions() + last, queue)


def _streams(services: Sequence[Service], offered: Mapping[str, Provider]) -> Iterator[str]:
    for holder, capability in grants(services):
        if capability.startswith("host-"):
            target = f"127.0.0.1:{capability.removeprefix('host-')}"
        elif capability not in offered or offered[capability].offer.routes:
            continue
        else:
            provider = offered[capability]
            target = f"unix@{INSIDE_PORTS}/{provider.service.name}/{provider.socket_for(holder)}.sock"
        yield (
            f"listen grant.{holder}.{capability}\n{haproxy.bind(holder, capability)}{shares.of_connections(holder)}"
            f"  maxconn {shares.REQUESTS}\n  server local {target}\n"
        )


def _rules(capability: str, provider: Provider) -> str:
    rules = callers.known(provider.service.visitors) if provider.offer.api else ""
    rules += _routes(capability, provider) if provider.offer.closed else ""
    if provider.offer.saves_prompts:  # The server decodes a path, so one with a % might be any.
        refusal = haproxy.error(403, "Slots hold the prompts of assistants, and cannot be saved, restored or erased.")
        rules += f"  http-request deny {refusal} if {{ path -m sub /slots/ }} || !METH_GET {{ path -m sub % }}\n"
    if blocked := provider.offer.blocked:
        refusal = haproxy.error(403, f"This route is open only through {provider.service.command} exec.")
        spared = "".join(f" !{{ path {path} }}" for path in provider.offer.unblocked)
        rules += f"  http-request deny {refusal} if {{ path -m sub {' '.join(blocked)} }}{spared}\n"
    return rules


def _routes(capability: str, provider: Provider) -> str:
    more = f" || {model_routes.ONE_MODEL}" if models.is_inference(capability, provider) else ""
    return f"  http-request deny {haproxy.NOT_GRANTED} unless {{ path {' '.join(provider.offer.routes)} }}{more}\n"
