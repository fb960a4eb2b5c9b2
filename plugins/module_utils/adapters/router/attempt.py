"""One request to one model: sent in the model's dialect, answered in the caller's, and counted."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...model.routing_table import CHAT_ROUTES, HOLDER, Model
from ..call import FAILURES, Call
from ..exchange import JSON, Exchange, RequestError
from . import anthropic, cache_isolation, embeddings, events, responses
from .onward import MAX_REPLY_BYTES, Onward, headers
from .tokens import Meter

_CHAT = "/v1/chat/completions"
_PASSED_ON = ("Authorization", "X-Api-Key", "Anthropic-Version", "Anthropic-Beta", HOLDER)
# The request itself is at fault, so another model would refuse it too.
_CALLERS_FAULT = (400, 413, 422)
_DECIDED = ("model", "stream", "stream_options")
_LIMITS = ("max_completion_tokens", "max_output_tokens", "max_tokens")


class UnavailableError(RequestError):
    """The model cannot serve now, and nothing has been sent to the caller."""


class Attempt:
    def __init__(self, exchange: Exchange, path: str, request: dict[str, Any], model: Model, holder: str) -> None:
        self.exchange, self.path, self.model, self.holder = exchange, path, model, holder
        self.translated = model.dialect == "anthropic" and path == _CHAT
        self.dimensions = embeddings.asked(request) if path.endswith("/embeddings") else 0
        self.request = {key: request[key] for key in request if not _overrides(key)} if model.remote else dict(request)
        options = request["stream_options"] if isinstance(request.get("stream_options"), dict) else {}
        self.wants_usage = bool(options.get("include_usage"))
        if self.translated:
            try:
                self.request = anthropic.request(self.request)
            except RequestError as error:  # A model of another dialect may take it.
                raise UnavailableError(error.status, str(error), error.reply["error"]["param"]) from None
        elif request.get("stream") and path.endswith("/completions"):
            self.request["stream_options"] = options | {"include_usage": True}
        self.headers = {"Anthropic-Version": anthropic.VERSION} if model.dialect == "anthropic" else {}
        self.headers |= {name: exchange.headers[name] for name in _PASSED_ON if name in exchange.headers}
        self.headers |= headers(model, add_key=bool(holder))
        # Set once the model may have begun to work.
        self.meter: Meter | None = None

    def run(self, onward: Onward) -> None:
        body = json.dumps(self._isolated()).encode()
        path = "/v1/messages" if self.translated else self.path
        path = self.model.base + path.removeprefix("/v1") if self.model.remote else path
        self.meter = meter = Meter(len(body), self._unseen() if self.model.remote else 0)
        try:
            with onward.call(self.exchange.connection) as reply:
                reply.send(path, self.headers, [body])
                if reply.status != 200:
                    self.meter = None
                    raise _refusal(reply.status, reply.read(65536))
                if reply.headers.get("Content-Type", "").lower().startswith("text/event-stream"):
                    chunks = (event.encode() for event in self._events(meter.watching(self._begun(reply)), meter))
                    self.exchange.stream("text/event-stream", chunks)
                else:
                    self.exchange.send(JSON, self._whole(reply.read(MAX_REPLY_BYTES), meter))
        except (*FAILURES, LookupError, TypeError, AttributeError, RecursionError) as error:
            if self.exchange.has_left() or self.exchange.started:
                raise ConnectionAbortedError from error
            self.meter = None
            raise UnavailableError(502, "Its server gave no answer that could be read.") from None

    def _isolated(self) -> dict[str, Any]:
        if self.model.remote or not self.holder or self.path not in CHAT_ROUTES:
            return self.request
        # Another host of a pool may have a holder of the same name.
        name = f"{self.holder} {self.headers.get(HOLDER, '')}".rstrip()
        return cache_isolation.isolated(self.path, self.request, name)

    def _unseen(self) -> int:
        """A provider may finish, and charge for, a whole answer that nobody waits for."""
        limit = next(filter(None, map(self.request.get, _LIMITS)), 0)
        return limit if not self.request.get("stream") and isinstance(limit, int) else 0

    def _begun(self, reply: Call) -> Iterator[events.Event]:
        """Yield a stream's events, unless it opens with an error: the next model can still take over then."""
        for event in events.read(reply.lines()):
            if not self.exchange.started and event.fields.get("error"):
                self.meter = None
                raise _refusal(500, json.dumps(event.data).encode())
            if event.data is not None or self.exchange.started or not self.model.remote:
                yield event

    def _whole(self, body: bytes, meter: Meter) -> bytes:
        meter.read(data := json.loads(body))
        meter.finished = True
        if self.dimensions:
            embeddings.shorten(data, self.dimensions)
            return json.dumps(data).encode()
        return json.dumps(anthropic.reply(data, meter)).encode() if self.translated else body

    def _events(self, found: Iterable[events.Event], meter: Meter) -> Iterator[events.Event]:
        if self.translated:
            found = anthropic.stream(found, meter)
        elif self.path == "/v1/responses" and not self.model.remote:
            found = responses.completed(found)
        yield from found if self.wants_usage else _without_usage(found)


def _without_usage(found: Iterable[events.Event]) -> Iterator[events.Event]:
    """Drop the chunk with the count: a client that did not ask for it may trip over one with no choices.

    llama-server puts its timings into the last chunk, whichever that is. So an answer's end waits for the next event.
    """
    end = None
    for event in found:
        data = event.fields
        only_usage = data.get("choices") == [] and "usage" in data
        if end:
            yield events.Event(end.data | {"timings": data["timings"]}) if only_usage and "timings" in data else end
        end = event if event.has_finish_reason else None
        if not (end or only_usage):
            yield event
    if end:
        yield end


def _overrides(key: str) -> bool:
    """Tell whether a key could choose a model or escape the count. Some servers ignore case, and some take a list."""
    return key.casefold() == "models" or (key not in _DECIDED and key.casefold() in _DECIDED)


def _refusal(status: int, body: bytes) -> RequestError:
    """Return a server's error, with its other fields: assistants act on some, such as the context's size."""
    try:
        said = json.loads(body)["error"]
    except (ValueError, LookupError, TypeError):
        said = None
    details = said if isinstance(said, dict) else {"message": said}
    message = details.get("message") or f"Its server answered HTTP {status}."
    kind = RequestError if status in _CALLERS_FAULT else UnavailableError
    error = kind(status if status >= 400 else 502, str(message))
    error.reply["error"] |= {key: value for key, value in details.items() if value is not None}
    return error
