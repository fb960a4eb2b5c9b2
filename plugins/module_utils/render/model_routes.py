"""The switchboard's sections for the model router: the ways to it, and the way on from it to the models."""

from collections.abc import Iterator, Mapping, Sequence

from ..layout import INSIDE_PORTS
from ..model.description import Service, Virtual
from ..model.routing_table import ADD_KEY, CALLER, CHAT_ROUTES, COUNT_TOKENS, HOLDER, ONWARD, TARGET
from ..model.runnable import ROUTER
from ..plan import egress, grants, models
from ..plan.pooling import PoolView
from . import balancing, callers, haproxy, shares

SOCKET = f"unix@{INSIDE_PORTS}/{ROUTER}/api.sock"
_QUESTIONS = "paddock.router"
# A caller on the host goes straight to the server, except where that answers in a form that clients cannot use.
_MENDED = ("/v1/responses", "/v1/messages", "/v1/embeddings")
ONE_MODEL = "METH_GET { path_beg /v1/models/ }"
# How many requests of one caller the router works on at once, where they may go to any model.
_AT_ONCE = 8


def backends() -> Iterator[str]:
    """Render the backends for questions, and for work that has passed its caller's own queue."""
    yield from (_backend(_QUESTIONS, f" maxconn {_AT_ONCE}"), _backend(f"{_QUESTIONS}.work", ""))


def _backend(title: str, limit: str) -> str:
    down = haproxy.ROUTER_DOWN
    return f"backend {title}\n  option http-server-close\n  http-error {down}\n  server local {SOCKET}{limit}\n"


def marking(holder: str, capability: str, routes: Sequence[str] = ()) -> str:
    """Render the lines that tell the router whose request it is. One that is not marked goes round the router."""
    mended = "".join(f" || {{ path {route} }}" for route in routes if route in _MENDED)
    condition = f" if {ONE_MODEL}{mended if holder == models.ON_HOST else ' || METH_POST'}"
    return (
        f"  http-request del-header {CALLER}\n"
        f"  http-request set-header {CALLER} {models.key(holder, capability)}{condition}\n"
    )


def to_descriptions() -> str:
    return f"  use_backend {_QUESTIONS} if {ONE_MODEL}\n"


def counting(holder: str, capability: str) -> tuple[str, str]:
    """Render the line and the lane for a holder's token counts. They need no slot, but the router adds to a prompt."""
    title = f"count.{holder}.{capability}"
    return f"  use_backend {title} if {{ path {COUNT_TOKENS} }}\n", _backend(title, " maxconn 2")


def to_work() -> str:
    """Render the line of a meeting point that sends marked work to the router."""
    return f"  use_backend {_QUESTIONS}.work if {{ req.fhdr({CALLER}) -m found }}\n"


def listed_models(service: Service, log: str, pool_view: PoolView) -> Iterator[str]:
    """Render the grant of an assistant that lists its models."""
    holder, routes = service.name, " ".join(("/v1/models", *CHAT_ROUTES))
    choice, queue = shares.own_queue(holder, models.GRANT, _AT_ONCE, SOCKET)
    yield (
        f"frontend grant.{holder}.{models.GRANT}\n{haproxy.bind(holder, models.GRANT)}{log}"
        f"{shares.of_requests(holder, models.GRANT, spare_health=False)}"
        f"  http-request deny {haproxy.NOT_GRANTED} unless {{ path {routes} }} || {ONE_MODEL}\n"
        f"  http-request set-header {CALLER} {models.key(holder, models.GRANT)}\n"
        f"{balancing.mark_holder(holder, pool_view)}{choice}"
        f"  default_backend {_QUESTIONS}\n"
    )
    yield queue


def one_port(services: Sequence[Service], port: int) -> Iterator[str]:
    """Render the port with every local model. Each kind of work has its own queue, and holds up no other."""
    local, caller = models.on_this_host(services), f"host.{models.GRANT}"
    first, *_others = local.values()
    routes = {"/health", "/v1/models"}
    choices, queues = [], []
    for capability, provider in local.items():
        own = [route for route in provider.offer.routes if route not in ("/health", "/props", "/v1/models")]
        routes |= {*own}
        if provider.offer.api != "chat":
            server = SOCKET if models.is_routed(capability, provider) else ""
            choice, queue = shares.own_queue(caller, capability, shares.slots(provider.offer.facts), server)
            choices.append(f"{choice.rstrip()} {{ path {' '.join(own)} }}\n")
            queues.append(queue)
    choice, queue = shares.own_queue(caller, models.GRANT, _AT_ONCE, SOCKET)
    unknown = haproxy.error(404, "No model of this host serves this route.")
    yield (
        f"frontend {caller}\n  bind 127.0.0.1:{port:d}\n{shares.of_requests(caller, models.GRANT)}"
        f"{callers.known(first.service.visitors)}"
        f"  http-request deny {unknown} unless {{ path {' '.join(sorted(routes))} }} || {ONE_MODEL}\n"
        f"  http-request del-header {HOLDER}\n"
        f"  http-request set-header {CALLER} {models.key(models.ON_HOST, models.GRANT)}\n"
        f"{''.join(choices)}{choice}  default_backend {_QUESTIONS}\n"
    )
    yield from (*queues, queue)


def onward(services: Sequence[Service], keys: Mapping[str, str], pool_view: PoolView) -> str:
    """Render the router's own grant. It holds no key itself, and nothing else leads to an assistant's remote models."""
    rules, choices = [], []
    for capability, provider in sorted(grants.providers(services).items()):
        if not models.is_routed(capability, provider):
            continue
        asked = f"{{ req.fhdr({TARGET}) -m str {capability} }}"
        if pool_view.servers(capability, provider):
            choices.append(balancing.to_pool(capability, asked))
        elif keys.get(capability):
            wanted = f" if {asked} {{ req.fhdr({ADD_KEY}) -m found }}"
            rules.append(haproxy.secret_header("Authorization", f"Bearer {keys[capability]}", wanted))
        if not isinstance(provider.service, Virtual):
            choices.append(balancing.to_local(capability, asked))
    for service in (service for service in services if service.installed):
        titles = (f"api.{service.name}.{egress.models_route(name)}" for name in service.egress.model_apis)
        choices += [f"  use_backend {title} if {{ req.fhdr({TARGET}) -m str {title} }}\n" for title in titles]
    return f"frontend {ROUTER}\n{haproxy.bind(ROUTER, ONWARD)}{''.join(rules + choices)}"
