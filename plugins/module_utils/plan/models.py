"""Which models each caller has, as the table that the model router works from."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import PaddockError, suggestion
from ..layout import INSIDE_RUN
from ..model import places, trees
from ..model.chat_models import FIRST_THAT_WORKS
from ..model.description import Offer, Port, Service
from ..model.routing_table import CHAT_ROUTES, ONWARD, Caller, Model
from ..model.runnable import OWNER, ROUTER, Runnable
from . import egress, grants
from .grants import Provider
from .pooling import CAPABILITIES, PoolView

# The grant of an assistant that lists its own models, and where that appears in its sandbox.
GRANT, PORT = "chat-models", 50202
# The caller that stands for all users of a port on the host. No service has a name with an underscore.
ON_HOST = "on_host"
_ROUTES_OF_DIALECT = {"openai": CHAT_ROUTES[:3], "anthropic": (CHAT_ROUTES[0], *CHAT_ROUTES[3:])}
# Their requests are no JSON, and have no tokens to count.
_AUDIO = ("transcription", "speech")
_PORT_VARIABLE = "paddock_models_port"


def grant(service: Service) -> dict[str, int]:
    return {GRANT: PORT} if service.chat_models.names else {}


def is_inference(capability: str, provider: Provider) -> bool:
    return bool(provider.offer.api) or capability in CAPABILITIES


def is_routed(capability: str, provider: Provider) -> bool:
    return is_inference(capability, provider) and (provider.offer.api or capability) not in _AUDIO


def need_router(services: Sequence[Service]) -> bool:
    served = any(is_inference(capability, provider) for capability, provider in grants.providers(services).items())
    return served or any(service.installed and grant(service) for service in services)


def one_port(services: Sequence[Service], pool_view: PoolView) -> int:
    """Return the port with every local model, or 0 if it is off or would have none."""
    return pool_view.host.models_port if on_this_host(services) else 0


def on_this_host(services: Sequence[Service]) -> dict[str, Provider]:
    """Return the inference servers that the one port offers."""
    return {
        capability: provider
        for capability, provider in sorted(grants.providers(services).items())
        if provider.offer.api and provider.service.installed
    }


def facts(service: Service, services: Sequence[Service]) -> dict[str, Any]:
    """Return the facts of chat for an assistant that lists its models. Its context has to fit them all."""
    if not service.chat_models.names:
        return {}
    context = min(model.context for model in _listed(service, grants.providers(services), PoolView()))
    origin = f"http://127.0.0.1:{PORT}"
    found = {"origin": origin, "url": f"{origin}/v1", "port": PORT, "key": trees.PLACEHOLDER}
    found |= {"model": FIRST_THAT_WORKS, "context": context}
    return {"chat": True} | {f"chat.{name}": value for name, value in found.items()}


def table(services: Sequence[Service], pool_view: PoolView) -> dict[str, Caller]:
    """Return each caller by its key."""
    offered = grants.providers(services)
    served = {
        capability: _of_offer(capability, provider, pool_view)
        for capability, provider in offered.items()
        if is_inference(capability, provider)
    }
    found = {
        key(holder, capability): Caller(
            "" if holder == ON_HOST else holder, models, any_name="models" not in offered[capability].offer.facts
        )
        for capability, models in served.items()
        for holder in (ON_HOST, OWNER, *(service.name for service in grants.holders(capability, services)))
    }
    for service in (service for service in services if service.installed):
        if service.chat_models.names:
            listed = _listed(service, offered, pool_view)
            found[key(service.name, GRANT)] = Caller(service.name, listed, falls_back=True, any_name=True)
        for caller in (caller for caller in found.values() if caller.holder == service.name):
            caller.budget = service.chat_models.budget
            if not caller.any_name and service.chat_models.names:  # Of a server's several models, it has its own.
                caller.models = [model for model in caller.models if model.name in service.chat_models.names]
    if one_port(services, pool_view):
        # The main model first, since it answers a request that names none.
        in_order = sorted(on_this_host(services), key=lambda capability: capability != "chat")
        found[key(ON_HOST, GRANT)] = Caller("", [model for capability in in_order for model in served[capability]])
    return dict(sorted(found.items()))


def key(holder: str, capability: str) -> str:
    return f"{holder}.{capability}"


def check_port(number: int, services: Sequence[Service], pool_port: int) -> None:
    if number and not 1024 <= number <= 65535:
        raise PaddockError(f"{_PORT_VARIABLE} is {number}. Give a port from 1024 to 65535, or 0 for none.")
    taken = {port.number: port.variable for s in services if s.state != "absent" for port in s.ports.values()}
    if number and (other := (taken | {pool_port: "paddock_pool_port"}).get(number)):
        raise PaddockError(f"{other} and {_PORT_VARIABLE} are both {number}. Set one of them to a free port.")


def runnable(port: int) -> Runnable:
    """Describe the router. Process 1 starts it for a caller, so an idle one takes no memory."""
    return Runnable(
        name=ROUTER,
        role="",
        unit=ROUTER,
        summary="model router",
        executable="/bin/sleep",
        processes=[["/bin/sleep", "infinity"]],
        ports={"api": Port(port, _PORT_VARIABLE)},
        on_demand={"api": [*INSIDE_RUN, "adapters.router.start"]},
        offers={GRANT: Offer("api", ["/v1/models"])} if port else {},
        grants={ONWARD: 0},
        start_timeout=30,
        stop_timeout=10,
    )


def prompts_that_leave(services: Sequence[Service]) -> list[str]:
    """Say where each assistant may send its prompts. A server on loopback is on this machine."""
    return [
        f"Prompts of {service.name} leave this machine for {host} ({name}/{model})."
        for service in services
        if service.installed
        for name, api in service.egress.model_apis.items()
        if (host := places.url(api.url, name).host) not in ("localhost", "127.0.0.1")
        for model in api.models
    ]


def _of_offer(capability: str, provider: Provider, pool_view: PoolView) -> list[Model]:
    offer = provider.offer
    contexts = offer.facts.get("models") or {offer.facts.get("model", capability): offer.facts.get("context", 0)}
    models = [Model(name, capability, offer.routes, context=context) for name, context in contexts.items()]
    for model in () if pool_view.servers(capability, provider) else models:
        model.slots = offer.facts.get("slots", int(offer.saves_prompts))
        if offer.saves_prompts:
            model.saved_by, model.idle_seconds = provider.service.name, offer.idle_seconds
    return models


def _of_api(service: Service, name: str, own_name: str) -> Model:
    api, route = service.egress.model_apis[name], egress.models_route(name)
    model, path = api.models[own_name], places.url(api.url, name).path
    # Clients of Anthropic's dialect are given an address without it.
    lacks_version = not path or (model.dialect == "anthropic" and not path.endswith("/v1"))
    target, routes = f"api.{service.name}.{route}", list(_ROUTES_OF_DIALECT[model.dialect])
    base = f"/{route}/v1" if lacks_version else f"/{route}"
    return Model(f"{name}/{own_name}", target, routes, model.dialect, model.context, base, model.price)


def _listed(service: Service, offered: Mapping[str, Provider], pool_view: PoolView) -> list[Model]:
    held, variable = grants.held(service, offered), f"{service.role}_chat_models"
    local = {
        model.name: model
        for capability, provider in held.items()
        for model in _of_offer(capability, provider, pool_view)
        if is_inference(capability, provider) and CHAT_ROUTES[0] in model.routes
    }
    found = []
    for name in service.chat_models.names:
        api, remote, own_name = name.partition("/")
        if remote:
            found.append(_of_api(service, api, own_name))
        elif name in local:
            found.append(local[name])
        else:
            raise PaddockError(f"{variable} lists {name}, which this host does not serve. {suggestion(name, local)}")
        if found[-1].context < (least := service.chat_models.least_context):
            raise PaddockError(
                f"{variable}: {name} has a context of {found[-1].context} tokens, too little for {service.role}. "
                f"Give it {least} or more, or list another model."
            )
    return found
