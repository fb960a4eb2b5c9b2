"""The switchboard's sections for a pool: the port at which others call, and the backends that lead to them."""

from collections.abc import Iterator, Mapping

from ..layout import INSIDE_CONFIG, INSIDE_GRANTS, INSIDE_PORTS
from ..model.host import Member
from ..model.routing_table import HOLDER
from ..plan.pooling import CHECK_SECONDS, DRAINING, METRICS, PoolView
from ..plan.sources import short_hash
from . import haproxy, job_units, shares

# Beside the config: this host's key with its certificate, and the authorities of all the others.
OWN, OTHERS = "pool.pem", "members.pem"
_CAPABILITY, _MODEL, _CHECK = "X-Paddock-Capability", "X-Paddock-Model", "X-Paddock-Check"
# Those whose servers keep a holder's last prompt.
_CACHING = ("chat", "side-chat")
_BY_HOLDER = (f"balance hdr({HOLDER})", "hash-type consistent sdbm avalanche", "hash-balance-factor 150")
# Where this host's own holders enter its pool frontend.
_LOCAL_SOCKET = f"unix@{INSIDE_GRANTS}/pool.sock"
OWN_METRICS = f"backend {METRICS}\n  server local unix@{INSIDE_PORTS}/{job_units.METRICS_SOCKET}\n"


def authority_file(name: str) -> str:
    return f"member-{short_hash(name)}.pem"


def pool_frontend(pool_view: PoolView, keys: Mapping[str, str]) -> str:
    """Render the port at which members call. It takes every address: one that is not up yet would stop HAProxy."""
    if not pool_view.own:
        return ""
    lines = [f"# Certificates {pool_view.trust}\nfrontend paddock.pool\n  bind {_LOCAL_SOCKET} mode 600\n"]
    if pool_view.host.pool and any(member.authority for member in pool_view.host.pool.known.values()):
        where = f":::{pool_view.own.port} v4v6" if ":" in pool_view.own.address else f":{pool_view.own.port}"
        tls = f"ssl crt {INSIDE_CONFIG}/{OWN} ca-file {INSIDE_CONFIG}/{OTHERS} verify required ssl-min-ver TLSv1.3"
        # Strangers who only hold connections open must leave some for the host's own services.
        lines.append(f"  bind {where} {tls} maxconn 512\n")
    gone = haproxy.error(503, "This host does not serve that.")
    choices = []
    for capability, served in sorted(pool_view.own.serves.items()):
        asked = f"{{ req.fhdr({_CAPABILITY}) -m str {capability} }}"
        other_model = f"{{ req.fhdr({_MODEL}) -m found }} !{{ req.fhdr({_MODEL}) -m str {served.model} }}"
        draining = f"{{ req.fhdr({_CHECK}) -m found }} {{ str({capability}) -m str -f {INSIDE_GRANTS}/{DRAINING} }}"
        lines += [
            f"  http-request deny {gone} if {asked} {other_model}\n",
            f"  http-request return status 404 if {asked} {draining}\n",
            f"  http-request deny {haproxy.NOT_GRANTED} if {asked} !{{ path {' '.join(served.routes)} }}\n",
        ]
        if keys.get(capability):
            lines.append(haproxy.secret_header("Authorization", f"Bearer {keys[capability]}", f" if {asked}"))
        choices.append(to_local(capability, asked))
    choices.append(f"  use_backend {METRICS} if {{ req.fhdr({_CAPABILITY}) -m str {METRICS} }} {{ path /metrics }}\n")
    choices.append(f"  default_backend paddock.none\n\nbackend paddock.none\n  http-request deny {gone}\n")
    return "".join(lines + choices)


def to_local(capability: str, condition: str = "TRUE") -> str:
    """Render the choice among a local inference server's backends."""
    work = shares.work(capability)
    kinds = ((f"queue.{capability}", work), (f"health.{capability}", shares.HEALTH), (capability, "TRUE"))
    return "".join(f"  use_backend {backend} if {condition} {kind}\n" for backend, kind in kinds)


def mark_holder(holder: str, pool_view: PoolView) -> str:
    """Render the line that sends a request to the pool, where it keeps to its holder's server."""
    return f"  http-request set-header {HOLDER} {short_hash(pool_view.host.name, holder)}\n"


def to_pool(capability: str, condition: str = "TRUE") -> str:
    marked = f"{condition} {{ req.fhdr({HOLDER}) -m found }}"
    return (
        f"  use_backend successor.{capability} if {marked} {{ nbsrv(pool.{capability}) eq 0 }}\n"
        f"  use_backend pool.{capability} if {marked}\n"
    )


def backends(capability: str, servers: Mapping[str, Member], pool_view: PoolView) -> Iterator[str]:
    """Render the pool's backend, and a successor for when none of that is left: the servers with another model."""
    model = pool_view.model(capability)
    exact = any(member.serves[capability].exact for member in servers.values())
    yield _backend(f"pool.{capability}", capability, servers, pool_view, model, exact=exact)
    yield _backend(f"successor.{capability}", capability, {} if exact else servers, pool_view, "", exact=False)


def to_metrics(pool_view: PoolView) -> tuple[str, list[str]]:
    """Render the lines of a holder's frontend for the metrics, and the backends that they lead to."""
    members = {n: m for n, m in pool_view.host.pool.known.items() if m.port} if pool_view.host.pool else {}
    choices = (f"  use_backend {METRICS}.{name} if {{ url_param(host),url_dec -m str {name} }}\n" for name in members)
    return f"{''.join(choices)}  default_backend {METRICS}\n", [
        f"backend {METRICS}.{name}\n  http-request set-header {_CAPABILITY} {METRICS}\n"
        f"  server {name} {_server_address(name, member, pool_view)}\n"
        for name, member in members.items()
    ]


def _backend(
    title: str, capability: str, servers: Mapping[str, Member], pool_view: PoolView, model: str, *, exact: bool
) -> str:
    down = f"No host of the pool is answering for {capability}. Run paddock pool."
    sticky = bool(model) and capability in _CACHING
    # A 503 means that the work was not begun. Keep-alives tell a host that has died from one that is thinking.
    lines = [
        f"backend {title}",
        "option http-server-close",
        "http-reuse never",
        *(_BY_HOLDER if sticky else ["balance leastconn"]),
        "retries 3",
        "retry-on conn-failure 503",
        "option redispatch 1",
        "timeout connect 3s",
        "timeout check 5s",
        "option srvtcpka",
        "srvtcpka-idle 10s",
        "srvtcpka-intvl 5s",
        "srvtcpka-cnt 4",
        *(f"http-error {haproxy.error(status, down)}" for status in (502, 503)),
        f"http-request set-header {_CAPABILITY} {capability}",
        f"http-request set-header {_MODEL} {model}" if exact else f"http-request del-header {_MODEL}",
        f"http-request del-header {_CHECK}",
        "option httpchk",
        f"http-check send meth GET uri /health ver HTTP/1.1 hdr Host localhost hdr {_CAPABILITY} {capability}"
        f" hdr {_CHECK} 1{f' hdr {_MODEL} {model}' if model else ''}",
        "http-check disable-on-404",
    ]
    taken: set[int] = set()
    for name, member in sorted(servers.items()):
        # A server's number is its place on the ring, so a new one moves few holders away from their prompt caches.
        number = int(short_hash(name), 16) % 500_000 + 1
        while number in taken:
            number += 1
        taken.add(number)
        weight = max(1, min(256, 16 * member.serves[capability].facts.get("slots", 1)))
        checks = f"check inter {CHECK_SECONDS}s rise 1 fall 2"
        # Left on the ring, a dead server would get the retry too whenever the others have their share.
        checks += " observe layer4 error-limit 1 on-error mark-down" if sticky else ""
        lines.append(f"server {name} {_server_address(name, member, pool_view)} id {number} weight {weight} {checks}")
    return "\n  ".join(lines) + "\n"


def _server_address(name: str, member: Member, pool_view: PoolView) -> str:
    if name == pool_view.host.name:
        return _LOCAL_SOCKET
    address = f"[{member.address}]" if ":" in member.address else member.address
    tls = f"ssl crt {INSIDE_CONFIG}/{OWN} ca-file {INSIDE_CONFIG}/{authority_file(name)} verify required"
    return f"{address}:{member.port} {tls}"
