"""The model router: takes each request to the model that it names, or to the first of its caller's that works."""

from __future__ import annotations

import collections
import contextlib
import functools
import json
import socket
import sys
import time
import urllib.parse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...errors import PaddockError, explain
from ...layout import INSIDE_CONFIG, INSIDE_GRANTS, INSIDE_PROMPTS, INSIDE_USAGE, ROUTES
from ...model import routing_table, schema
from ...model.chat_models import FIRST_THAT_WORKS
from ...model.routing_table import Caller, Model
from ..call import FAILURES
from ..exchange import JSON, Exchange, RequestError
from . import saved_prompts
from .attempt import Attempt, UnavailableError
from .ledger import Ledger
from .onward import Onward
from .slots import Slots

MAX_MIB = 64
# A server that could not be reached is passed over for this long, so that each turn does not wait for it again.
_REST_SECONDS = 30
_UNREACHABLE = (502, 503, 504)
# On a 402, an assistant shows words of its own about the provider's bill. On a 429 it tries again.
_OUT_OF_BUDGET = 403


class Router:
    """Calling it serves a connection."""

    def __init__(self, table: Path, onward: str, usage: Path, prompts: Path) -> None:
        self.table, self.onward, self.ledger, self.prompts = table, Onward(onward), Ledger(usage), prompts
        self.slots: dict[str, Slots] = collections.defaultdict(Slots)
        self.resting: dict[str, float] = {}

    @classmethod
    def in_sandbox(cls) -> Router:
        onward = f"{INSIDE_GRANTS}/{routing_table.ONWARD}/socket"
        return cls(Path(INSIDE_CONFIG, ROUTES), onward, Path(INSIDE_USAGE), Path(INSIDE_PROMPTS))

    def __call__(self, connection: socket.socket) -> None:
        Exchange(connection, MAX_MIB, self._route)

    def _route(self, exchange: Exchange, path: str, body: bytearray) -> None:
        try:
            callers = _callers(self.table, self.table.stat().st_mtime_ns)
            if not (caller := callers.get(exchange.headers.get(routing_table.CALLER, ""))):
                raise RequestError(503, "The router does not know this caller. Run the playbook again.")
            if exchange.command == "POST":
                self._post(exchange, caller, path, body)
            else:
                exchange.send(JSON, json.dumps(_described(caller, path)).encode())
        except PaddockError as error:
            raise RequestError(500, str(error)) from None

    def _post(self, exchange: Exchange, caller: Caller, path: str, body: bytearray) -> None:
        request = _request(body)
        if caller.budget.is_set and _is_batch(path, request):
            raise RequestError(400, "Under a budget, a request may have one prompt and one answer. Send several.", "n")
        failures: list[tuple[Model, RequestError]] = []
        for model in sorted(_candidates(caller, path, request.get("model")), key=self._is_resting):
            try:
                if spent := self.ledger.spent(caller.holder, model, caller.budget):
                    raise _out_of_budget(caller, spent)
                if caller.falls_back or "model" not in request:
                    request["model"] = model.own_name
                attempt = Attempt(exchange, path, request, model, caller.holder)
                if path.endswith("/count_tokens"):  # It takes no slot, and costs nothing.
                    attempt.run(self.onward)
                else:
                    self._run(attempt, caller.holder, long=len(body) >= saved_prompts.LEAST_BYTES)
            except UnavailableError as error:
                failures.append((model, error))
                if error.status in _UNREACHABLE:
                    self.resting[model.target] = time.monotonic() + _REST_SECONDS
                if caller.holder:  # For `paddock activity`. Nothing in it is the caller's own text.
                    sys.stderr.write(
                        f"passed over {caller.holder} {model.name} {'budget' if spent else error.status}\n"
                    )
            else:
                self.resting.pop(model.target, None)
                return
        if len(failures) == 1:
            raise failures[0][1]
        # A client tries again on most statuses, and that is of use unless every model is out of budget.
        status = next((error.status for _model, error in failures if error.status != _OUT_OF_BUDGET), _OUT_OF_BUDGET)
        raise RequestError(status, "No model could answer. " + " ".join(f"{m.name}: {e}" for m, e in failures))

    def _is_resting(self, model: Model) -> bool:
        return time.monotonic() < self.resting.get(model.target, 0)

    def _run(self, attempt: Attempt, holder: str, *, long: bool) -> None:
        model, saves = attempt.model, bool(attempt.model.saved_by)
        # First the caller's own line, which keeps it from being ahead of another by more than the slots.
        lines = [f"{holder} {model.target}"] * bool(model.slots) + [model.target] * saves
        with contextlib.ExitStack() as held:
            for line in lines:
                held.enter_context(self.slots[line].one_of(model.slots, attempt.exchange.has_left))
            prompt = None
            if saves and holder and long and attempt.path != "/v1/messages":  # That route drops the seed.
                prompt = saved_prompts.SavedPrompt(self.onward, self.prompts, holder, model, attempt.request)
                _aside(f"restore a prompt of {holder}", prompt.restore)
            try:
                attempt.run(self.onward)
            finally:
                used = attempt.meter.usage(model.price) if attempt.meter and holder else None
                if used:
                    _aside(f"count the tokens of {holder}", lambda: self.ledger.add(holder, model.name, used))
                if used and prompt and not used.estimated:
                    _aside(f"save a prompt of {holder}", lambda: prompt.keep(used))


def _aside(what: str, work: Callable[[], None]) -> None:
    """Do what an answer does not depend on."""
    try:
        work()
    except (*FAILURES, PaddockError, LookupError) as error:
        sys.stderr.write(f"Could not {what}: {explain(error)}\n")


@functools.lru_cache(maxsize=1)
def _callers(path: Path, _changed: int) -> dict[str, Caller]:
    return schema.read(dict[str, Caller], path, "Run the playbook again.") or {}


def _request(body: bytearray) -> dict[str, Any]:
    try:
        request = json.loads(body)
    except (ValueError, RecursionError):
        request = None
    if not isinstance(request, dict):
        raise RequestError(400, "The request must be a JSON object.")
    return request


def _is_batch(path: str, request: dict[str, Any]) -> bool:
    """Tell whether it asks for several answers. llama-server would count only the first."""
    prompts = request.get("prompt") if path == "/v1/completions" else None
    several = isinstance(prompts, list) and len(prompts) > 1 and not all(isinstance(one, int) for one in prompts)
    return several or any(request.get(key) not in (None, 1) for key in ("n", "n_cmpl"))


def _candidates(caller: Caller, path: str, name: object) -> list[Model]:
    """Return the models to try, in order. They are always the caller's own, whatever it asks for."""
    names = [model.name for model in caller.models]
    if name in names:
        chosen = caller.models[names.index(name) :][: None if caller.falls_back else 1]
    elif caller.any_name or name is None:
        chosen = caller.models
    else:
        raise _no_such_model(caller)
    able = [model for model in chosen if path in model.routes]
    if not able:
        listed = ", ".join(model.name for model in chosen)
        raise RequestError(400, f"{path} is not served by {listed}. Use another route or model.", "model")
    return able if caller.falls_back else able[:1]


def _described(caller: Caller, path: str) -> dict[str, Any]:
    """Answer /v1/models, with the fields of both dialects."""
    contexts = {model.name: model.context for model in caller.models}
    contexts = ({FIRST_THAT_WORKS: min(contexts.values())} if caller.falls_back else {}) | contexts
    common = {"object": "model", "type": "model", "created": 0, "created_at": "1970-01-01T00:00:00Z"}
    found = {
        name: {"id": name, "display_name": name, "owned_by": "paddock", **common}
        | ({"context_length": context} if context else {})
        for name, context in contexts.items()
    }
    if path == "/v1/models":
        return {"object": "list", "data": list(found.values()), "has_more": False}
    if not path.startswith("/v1/models/"):
        raise RequestError(405, "This route takes POST.", code="method_not_allowed")
    if (name := urllib.parse.unquote(path.removeprefix("/v1/models/"))) not in found:
        raise _no_such_model(caller)
    return found[name]


def _no_such_model(caller: Caller) -> RequestError:
    names = ", ".join(model.name for model in caller.models)
    return RequestError(404, f"There is no such model here. Choose from: {names}.", "model", "model_not_found")


def _out_of_budget(caller: Caller, spent: str) -> UnavailableError:
    variable = f"{caller.holder.replace('-', '_')}_budget"
    message = f"Today's budget of {spent} is used up. Raise {variable}, or wait for midnight."
    return UnavailableError(_OUT_OF_BUDGET, message, code="budget_exceeded")
