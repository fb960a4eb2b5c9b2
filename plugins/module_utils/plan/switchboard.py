"""The switchboard: one HAProxy that carries every grant and serves the inference ports."""

from __future__ import annotations

from collections.abc import Sequence

from ..layout import INSIDE_CONFIG, INSIDE_GRANTS, INSIDE_PORTS
from ..model.description import Fault, Service
from ..model.runnable import OWNER, SWITCHBOARD, Runnable
from .sources import short_hash
from .wiring import Provider, providers

# Answers with the revision of the config that is really in force.
REVISION_SOCKET = "revision.sock"
# HAProxy's own command line, on which a reload is asked for.
CONTROL_SOCKET = "control.sock"

# A local model can take a long time over a long prompt, and sends nothing meanwhile.
_PREAMBLE = """\
# Managed by Paddock. Changes are overwritten.
global
  maxconn 1024
  nbthread 1
  noreuseport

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


def render(services: Sequence[Service]) -> str:
    """Every word here has passed plan.checks, and none is a path or text of the user's."""
    offered = providers(services)
    sections = [_PREAMBLE]
    for capability, provider in sorted(offered.items()):
        sections.append(_backend(capability, provider))
        if provider.service.installed:
            sections.append(f"frontend host.{capability}\n  bind 127.0.0.1:{provider.port}\n")
            sections[-1] += f"{_routes(provider) if provider.offer.closed else ''}  default_backend {capability}\n"
    sections += [_grant(holder, capability, offered[capability]) for holder, capability in grants(services)]
    body = "\n".join(sections)
    return (
        f"{body}\nfrontend paddock.revision\n"
        f"  bind unix@{INSIDE_GRANTS}/{REVISION_SOCKET} mode 600\n"
        f"  http-request return status 200 content-type text/plain string {short_hash(body)}\n"
    )


def revision(config: str) -> str:
    return config.split()[-1]


def grants(services: Sequence[Service]) -> list[tuple[str, str]]:
    """Who holds which capability. Each pair has a folder of its own for its socket."""
    held = [(service.name, capability) for service in services if service.installed for capability in service.needs]
    return sorted(held + [(OWNER, capability) for capability in providers(services)])


def _grant(holder: str, capability: str, provider: Provider) -> str:
    return (
        f"frontend grant.{holder}.{capability}\n"
        f"  bind unix@{INSIDE_GRANTS}/{holder}/{capability}/socket mode 600\n"
        f"{_routes(provider)}"
        f"  default_backend {capability}\n"
    )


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
