"""Complete llama-server's events for /v1/responses. OpenAI's client builds its answer from fields that they lack."""

from collections.abc import Iterable, Iterator
from typing import Any

from .events import Event


def completed(events: Iterable[Event]) -> Iterator[Event]:
    places: dict[str, int] = {}
    number = 0
    for event in events:
        data = event.data
        if not isinstance(data, dict) or not str(data.get("type")).startswith("response."):
            yield event
            continue
        # Some builds leave the opening out when the first token is only part of a character.
        opening: list[dict[str, Any]] = []
        if not number and data["type"] != "response.created":
            opening.append({"type": "response.created", "response": {"object": "response", "status": "in_progress"}})
        for whole in (*opening, data):
            yield Event(_fields(whole, places) | {"sequence_number": number} | whole, whole["type"])
            number += 1


def _fields(data: dict[str, Any], places: dict[str, int]) -> dict[str, Any]:
    if "response" in data:
        data["response"].setdefault("output", [])
        return {}
    item = data.get("item", {})
    name = data.get("item_id") or item.get("id") or item.get("call_id")
    found: dict[str, Any] = {"output_index": places.setdefault(name, len(places))}
    if not item and "function_call" not in data["type"]:
        found["content_index"] = 0
    return found | ({"logprobs": []} if "output_text" in data["type"] else {})
