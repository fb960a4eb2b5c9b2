"""The switchboard: one HAProxy that carries every grant and serves the inference ports."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Mapping, Sequence

from ..layout import INSIDE_CONFIG, INSIDE_GRANTS, INSIDE_PORTS
from ..model.description import Fault, Service
from ..model.runnable import OWNER, SWITCHBOARD, Runnable
from .grants import Provider, held, providers
from .sources import short_hash

# Answers with the revision of the config that is really in force.
REVISION_SOCKET = "revision.sock"
# HAProxy's own command line, on which a reload is asked for.
CONTROL_SOCKET = "control.sock"

# A connection that is passed on unread may be idle for days, and would keep the worker of an old config alive.
_GLOBAL = """\
# Managed by Paddock. Changes are overwritten.
global
  maxconn 1024
  nbthread 1
  noreuseport
  hard-stop-after 2h

defaults
  mode tcp
  retries 0
  timeout connect 5s
  timeout client 20d
  timeout server 20d
"""
# A local model can take a long time over a long prompt, and sends nothing meanwhile.
_HTTP = """\
defaults
  mode http
  option abortonclose
  option http-no-delay
  retries 0
  timeout connect 5s
  timeout http-request 30s
  timeout http-keep-alive 1m
  timeout queue 1h
  timeout client 1h
  timeout server 1h
"""


def runnable(haproxy: str) -> Runnable:
    control = f"unix@{INSIDE_GRANTS}/{CONTROL_SOCKET},mode,600"
    return Runnable(
        name=SWITCHBOARD,
        role="",
        unit=SWITCHBOARD,
        summary="switchboard between services",
        executable=haproxy,
        processes=[[haproxy, "-W", "-db", "-S", control, "-f", f"{INSIDE_CONFIG}/haproxy.cfg"]],
        network="host",
        start_timeout=30,
    )


def render(services: Sequence[Service], keys: Mapping[str, str]) -> str:
    """Every word here has passed plan.checks, and none is a path or text of the user's. `keys` go by capability."""
    offered = providers(services)
    sections = [_GLOBAL, *_streams(services, offered), _HTTP]
    for capability, provider in sorted(item for item in offered.items() if item[1].offer.routes):
        sections.append(_backend(capability, provider))
        if provider.service.installed and provider.offer.fronted:
            sections.append(_front(capability, provider))
    for holder, capability in grants(services):
        if capability in offered and offered[capability].offer.routes:
            sections.append(
                f"frontend grant.{holder}.{capability}\n{_bind(holder, capability)}{_routes(offered[capability])}"
                f"{_key(keys.get(capability, ''))}  default_backend {capability}\n"
            )
    body = "\n".join(sections)
    return (
        f"{body}\nfrontend paddock.revision\n"
        f"  bind unix@{INSIDE_GRANTS}/{REVISION_SOCKET} mode 600\n"
        f"  http-request return status 200 content-type text/plain string {short_hash(body)}\n"
    )


def revision(config: str) -> str:
    return config.split()[-1]


def without_keys(config: str) -> str:
    return re.sub(r"str\([\w+/=]*\),b64dec", "********", config)


def grants(services: Sequence[Service]) -> list[tuple[str, str]]:
    """Who holds which capability. Each pair has a folder of its own for its socket."""
    offered = providers(services)
    found = [(OWNER, capability) for capability, provider in offered.items() if not provider.offer.folder]
    for service in (service for service in services if service.installed):
        found += [(service.name, capability) for capability in held(service, offered)]
        found += [(service.name, f"host-{port:d}") for port in service.host_ports]
    return sorted(set(found))


def _streams(services: Sequence[Service], offered: Mapping[str, Provider]) -> Iterator[str]:
    for holder, capability in grants(services):
        if capability not in offered:
            target = f"127.0.0.1:{capability.removeprefix('host-')}"
        elif offered[capability].offer.routes:
            continue
        else:
            provider = offered[capability]
            target = f"unix@{INSIDE_PORTS}/{provider.service.name}/{provider.socket_for(holder)}.sock"
        yield f"listen grant.{holder}.{capability}\n{_bind(holder, capability)}  server local {target}\n"


def _bind(holder: str, capability: str) -> str:
    return f"  bind unix@{INSIDE_GRANTS}/{holder}/{capability}/socket mode 600\n"


def _front(capability: str, provider: Provider) -> str:
    rules = _routes(provider) if provider.offer.closed else ""
    if blocked := provider.offer.blocked:
        refusal = _error(403, f"This route is open only through {provider.service.command} exec.")
        rules += f"  http-request deny {refusal} if {{ path -m sub {' '.join(blocked)} }}\n"
    return f"frontend host.{capability}\n  bind 127.0.0.1:{provider.port}\n{rules}  default_backend {capability}\n"


def _key(key: str) -> str:
    """Encoded, so that no character of it means anything to HAProxy."""
    encoded = base64.b64encode(f"Bearer {key}".encode()).decode()
    return f"  http-request set-header Authorization %[str({encoded}),b64dec]\n" if key else ""


def _routes(provider: Provider) -> str:
    refusal = _error(403, "This route is not granted.")
    return f"  http-request deny {refusal} unless {{ path {' '.join(provider.offer.routes)} }}\n"


def _fault(fault: Fault, provider: Provider) -> str:
    reply = _error(400, fault.message.replace("{context}", str(provider.offer.facts.get("context"))))
    status = f"{{ status {fault.status:d} }}"
    return (
        f"  http-response wait-for-body time 1s if {status}\n"
        f"  http-response return {reply} if {status} {{ res.body,hex -i -m sub {fault.contains.encode().hex()} }}\n"
    )


def _backend(capability: str, provider: Provider) -> str:
    service = provider.service
    down = f"{service.name} is not answering. Run {service.command} status."
    # Connections are not kept: an idle one can be closed by the server just as a request is sent.
    return (
        f"backend {capability}\n"
        "  option http-server-close\n"
        f"  http-error {_error(502, down)}\n"
        f"  http-error {_error(503, down)}\n"
        f"{''.join(_fault(fault, provider) for fault in provider.offer.faults)}"
        f"  server local unix@{INSIDE_PORTS}/{service.name}/{provider.offer.port}.sock\n"
    )


def _error(status: int, message: str) -> str:
    return f"""status {status} content-type application/json string '{{"error":{{"message":"{message}"}}}}'"""
