"""Take a request's tokens from its answer, in any of the forms that servers give them."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...model.chat_models import Price
from ...model.usage import Usage
from .events import DONE, Event

# For a guess, where the server never said.
_BYTES_A_TOKEN = 4
# Anthropic charges this much more for the input that it puts into its cache.
_CACHING_SURCHARGE = 0.25
_LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete")


class Meter:
    def __init__(self, request_bytes: int, unseen: int) -> None:
        """`unseen` is the output to charge if none of the answer ever arrives."""
        self.request_bytes, self.unseen = request_bytes, unseen
        self.reported: dict[str, int] = {}
        self.pieces = 0
        self.finished = False

    def read(self, data: Any) -> None:
        """Take in a reply, or one event of a stream. A later figure replaces an earlier one."""
        if isinstance(data, dict):
            self.pieces += 1
            for usage in filter(None, (_inner(part, "usage") for part in _parts(data))):
                details = _inner(usage, "prompt_tokens_details") | _inner(usage, "input_tokens_details")
                self.reported |= {key: n for key, n in (usage | details).items() if isinstance(n, int) and n >= 0}

    def watching(self, events: Iterable[Event]) -> Iterator[Event]:
        """Count a stream as it passes. One that ends before its answer does is a ValueError."""
        has_reason = False
        for event in events:
            self.read(event.data)
            has_reason = has_reason or event.has_finish_reason
            # Now, since a client may hang up as soon as it has this.
            self.finished = self.finished or event.data == DONE or event.fields.get("type") in _LAST_EVENTS
            yield event
        if not (self.finished or has_reason):
            raise ValueError("the stream was cut short")
        self.finished = True

    def usage(self, price: Price) -> Usage:
        """Return what was used. An answer that was cut short has been paid for too, and is estimated."""
        said = self.reported.get
        cached, caching = said("cache_read_input_tokens", 0), said("cache_creation_input_tokens", 0)
        read = said("prompt_tokens", said("input_tokens"))
        written = said("completion_tokens", said("output_tokens", 0))
        guessed = read is None or not self.finished
        read = self.request_bytes // _BYTES_A_TOKEN if read is None else read + cached + caching
        written = max(written, self.pieces or self.unseen) if guessed else written
        cached = min(read, cached or said("cached_tokens", 0))
        rate = price.input if price.cached is None else price.cached
        cost = (read - cached + caching * _CACHING_SURCHARGE) * price.input + cached * rate + written * price.output
        return Usage(1, read, cached, written, cost / 1e6, int(guessed))

    def as_openai(self) -> dict[str, Any]:
        used = self.usage(Price())
        return {
            "prompt_tokens": used.input,
            "completion_tokens": used.output,
            "total_tokens": used.tokens,
            "prompt_tokens_details": {"cached_tokens": used.cached},
        }


def _parts(data: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    return data, _inner(data, "response"), _inner(data, "message")


def _inner(data: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := data.get(key), dict) else {}
