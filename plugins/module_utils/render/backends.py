"""The switchboard's backends for a service of this host."""

from collections.abc import Iterator

from ..layout import INSIDE_PORTS
from ..model.description import Fault
from ..plan.grants import Provider
from . import haproxy, shares

# A server's own backlog may be short, and a UNIX socket refuses whoever finds that full.
_QUESTIONS, _HEALTH_CHECKS = 4, 2


def render(capability: str, provider: Provider, *, queued: bool) -> Iterator[str]:
    """Render the one backend or, for an inference server, one each for work, health checks and other questions."""
    if not queued:
        yield _backend(capability, provider, "")
        return
    limits = {"queue.": shares.slots(provider.offer.facts), "health.": _HEALTH_CHECKS, "": _QUESTIONS}
    yield from (_backend(f"{kind}{capability}", provider, f" maxconn {limit:d}") for kind, limit in limits.items())


def _backend(title: str, provider: Provider, limit: str) -> str:
    service = provider.service
    down = f"{service.name} is not answering. Run {service.command} status."
    # Connections are not kept: an idle one can be closed by the server just as a request is sent.
    return (
        f"backend {title}\n"
        "  option http-server-close\n"
        f"  http-error {haproxy.error(502, down)}\n"
        f"  http-error {haproxy.error(503, down)}\n"
        f"{''.join(_fault(fault, provider) for fault in provider.offer.faults)}"
        f"  server local unix@{INSIDE_PORTS}/{service.name}/{provider.offer.port}.sock{limit}\n"
    )


def _fault(fault: Fault, provider: Provider) -> str:
    reply = haproxy.error(400, fault.message.replace("{context}", str(provider.offer.facts.get("context"))))
    status = f"{{ status {fault.status:d} }}"
    return (
        f"  http-response wait-for-body time 1s if {status}\n"
        f"  http-response return {reply} if {status} {{ res.body,hex -i -m sub {fault.contains.encode().hex()} }}\n"
    )
