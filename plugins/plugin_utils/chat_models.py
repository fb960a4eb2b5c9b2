"""Read an assistant's `_chat_models` and `_budget`, and the APIs that they name."""

import dataclasses
import math
import re
from collections.abc import Mapping
from typing import Any

from ..module_utils.errors import PaddockError, suggestion
from ..module_utils.model import schema
from ..module_utils.model.chat_models import DailyBudget
from ..module_utils.model.description import Need, Service
from ..module_utils.model.network import Api

_MAX_MODELS = 8
# Any other local name is one of the extra models.
_CAPABILITIES = {"local-chat": "chat", "local-side": "side-chat"}


def api(name: str, declared: Mapping[str, Any], variable: str) -> Api:
    """Return the entry of paddock_apis that `variable` names."""
    if name not in declared:
        raise PaddockError(f"{variable} lists {name}, which is not in paddock_apis. {suggestion(name, declared)}")
    found = schema.load(Api, declared[name], f"paddock_apis: {name}")
    return dataclasses.replace(found, url=found.url.strip(), key=found.key.strip())  # A vault keeps a last newline.


def add(service: Service, settings: Mapping[str, Any], declared: Mapping[str, Any]) -> None:
    names, variable = [name.strip() for name in settings.get("chat_models", [])], f"{service.role}_chat_models"
    budget = _budget(settings.get("budget", {}), f"{service.role}_budget")
    for ending, given in (("chat_models", names), ("budget", budget != DailyBudget())):
        if given and "chat" not in service.needs:
            raise PaddockError(
                f"{service.role} cannot take {service.role}_{ending}: it brings its own model. Remove it."
            )
        if given and service.network == "host":
            raise PaddockError(
                f"{service.role}_{ending} needs a network of its own, where its requests can be told from any other "
                f"account's. Change {service.role}_network."
            )
    if len(names) > _MAX_MODELS or len(set(names)) < len(names):
        raise PaddockError(f"{variable} may list up to {_MAX_MODELS} models, each once. Shorten it.")
    service.chat_models.budget = budget
    if not names:
        return
    chat = service.needs.pop("chat")
    service.chat_models.names, service.chat_models.least_context = names, chat.at_least.get("context", 0)
    for name in names:
        if not re.fullmatch(r"[!-~]{1,200}", name):
            raise PaddockError(f"{variable}: {name[:60]!r} is no model's name. Write API/model, or a local model's.")
        if "/" in name:
            _add_remote(service, name, declared, variable)
        elif name in declared:
            listed = (f"{name}/{model}" for model in api(name, declared, variable).models)
            raise PaddockError(f"{variable} lists {name}, which is an API. Name a model. {suggestion('', listed)}")
        else:
            service.needs[_CAPABILITIES.get(name, "extra-chat")] = Need(chat.role, chat.at_least)


def _add_remote(service: Service, name: str, declared: Mapping[str, Any], variable: str) -> None:
    api_name, _slash, own_name = name.partition("/")
    whole, where = api(api_name, declared, variable), f"paddock_apis: {api_name}: models"
    if own_name not in whole.models:
        hint = suggestion(own_name, map(str, whole.models)) if whole.models else "Add it there, with its context."
        raise PaddockError(f"{variable} lists {name}, which is not under {where}. {hint}")
    model = whole.models[own_name]
    if model.context < 1 or not all(0 <= (rate or 0) < math.inf for rate in vars(model.price).values()):
        raise PaddockError(f"{where}: {own_name} needs a positive context, and prices of 0 or more.")
    # Anthropic's own server takes its key only in this header.
    if "header" not in declared[api_name] and all(other.dialect == "anthropic" for other in whole.models.values()):
        whole.header = "X-Api-Key"
    service.egress.model_apis.setdefault(api_name, dataclasses.replace(whole, models={})).models[own_name] = model


def _budget(given: Mapping[str, Any], variable: str) -> DailyBudget:
    budget = schema.load(DailyBudget, given, variable)
    for name in (name for name, limit in vars(budget).items() if not 0 <= (limit or 0) < math.inf):
        raise PaddockError(f"{variable}: {name} must be 0 or more. Leave it out for no limit.")
    return budget
