"""Server-sent events, read and written."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

DONE = "[DONE]"


class Event(NamedTuple):
    # A JSON object, any other text as it came, or None for a comment that only keeps the connection alive.
    data: Any
    name: str = ""

    @property
    def fields(self) -> dict[str, Any]:
        return self.data if isinstance(self.data, dict) else {}

    @property
    def has_finish_reason(self) -> bool:
        return any(choice.get("finish_reason") for choice in self.fields.get("choices") or ())

    def encode(self) -> bytes:
        if self.data is None:
            return b":\n\n"
        text = self.data.replace("\n", "\ndata: ") if isinstance(self.data, str) else json.dumps(self.data)
        return ((f"event: {self.name}\n" if self.name else "") + f"data: {text}\n\n").encode()


def read(lines: Iterable[bytes]) -> Iterator[Event]:
    name, data = "", []
    for line in lines:
        field, colon, value = line.decode(errors="replace").rstrip("\r\n").partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif field == "event":
            name = value.strip()
        elif colon and not field:
            yield Event(None)
        elif not field and data:
            yield Event(_parsed("\n".join(data)), name)
            name, data = "", []


def _parsed(text: str) -> Any:
    return json.loads(text) if text.startswith("{") else text
