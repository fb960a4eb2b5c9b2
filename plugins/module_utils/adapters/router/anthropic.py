"""Carry OpenAI's chat completions, which every assistant speaks, to a server of Anthropic's messages and back."""

import contextlib
import json
import time
from collections.abc import Iterable, Iterator
from typing import Any

from ..exchange import RequestError
from .events import DONE, Event
from .tokens import Meter

VERSION = "2023-06-01"
# That API wants a limit.
_USUAL_MAX_TOKENS = 8192
_CHOICES = {"auto": "auto", "required": "any", "none": "none"}
_ENDINGS = {"max_tokens": "length", "tool_use": "tool_calls", "refusal": "content_filter"}
_ENDINGS["model_context_window_exceeded"] = "length"

Json = dict[str, Any]


def request(asked: Json) -> Json:
    if asked.get("n") not in (None, 1):
        raise RequestError(400, "n must be 1 for a model of Anthropic's dialect.", "n")
    try:
        system, messages = _conversation(asked["messages"])
        found = {"model": asked["model"], "messages": messages, **_sampling(asked), **_tools(asked)}
        if (form := asked.get("response_format")) and form["type"] != "text":
            schema = form.get("json_schema", {}).get("schema", {"type": "object"})
            system += _blocks(f"Answer with nothing but JSON of this schema: {json.dumps(schema)}")
    except (LookupError, TypeError, AttributeError, ValueError):
        raise RequestError(400, "The messages or tools are not in the form of a chat completion.") from None
    # Unlike OpenAI's, that server keeps a prompt only up to the places that are marked.
    for blocks in filter(None, (system, messages and messages[-1]["content"])):
        blocks[-1]["cache_control"] = {"type": "ephemeral"}
    return found | ({"system": system} if system else {})


def reply(message: Json, meter: Meter) -> Json:
    blocks = message["content"]
    said: Json = {"role": "assistant", "content": "".join(b["text"] for b in blocks if b["type"] == "text") or None}
    if thought := "".join(block["thinking"] for block in blocks if block["type"] == "thinking"):
        said["reasoning_content"] = thought
    if calls := [_call(block, json.dumps(block["input"])) for block in blocks if block["type"] == "tool_use"]:
        said["tool_calls"] = calls
    choice = {"index": 0, "message": said, "finish_reason": _ENDINGS.get(message["stop_reason"], "stop")}
    return _head(message, "chat.completion") | {"choices": [choice], "usage": meter.as_openai()}


def stream(events: Iterable[Event], meter: Meter) -> Iterator[Event]:
    head: Json = {}
    # By block, the number of each tool call, and those that have had no arguments yet.
    calls: dict[int, int] = {}
    bare: set[int] = set()
    for data in (event.data for event in events):
        kind = data["type"] if isinstance(data, dict) else "ping"
        if kind == "message_start":
            head = _head(data["message"], "chat.completion.chunk")
        if kind == "error":
            yield Event({"error": data["error"]})
        elif kind == "message_stop":
            yield from (Event(head | {"choices": [], "usage": meter.as_openai()}), Event(DONE))
        elif kind == "message_delta":
            ending = _ENDINGS.get(data["delta"]["stop_reason"], "stop")
            yield Event(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}]})
        elif delta := _delta(kind, data, calls, bare):
            yield Event(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]})
        elif kind == "ping":
            yield Event(None)


def _delta(kind: str, data: Json, calls: dict[int, int], bare: set[int]) -> Json:
    def arguments(text: str) -> Json:
        bare.discard(data["index"])
        return {"tool_calls": [{"index": calls[data["index"]], "function": {"arguments": text}}]}

    if kind == "message_start":
        return {"role": "assistant", "content": ""}
    if kind == "content_block_start" and data["content_block"]["type"] == "tool_use":
        bare.add(data["index"])
        return {
            "tool_calls": [_call(data["content_block"], "") | {"index": calls.setdefault(data["index"], len(calls))}]
        }
    if kind == "content_block_stop" and data["index"] in bare:
        return arguments("{}")
    piece = data["delta"] if kind == "content_block_delta" else {}
    if piece.get("partial_json"):
        return arguments(piece["partial_json"])
    return {ours: piece[its] for its, ours in (("text", "content"), ("thinking", "reasoning_content")) if its in piece}


def _head(message: Json, kind: str) -> Json:
    return {"id": message["id"], "object": kind, "created": int(time.time()), "model": message["model"]}


def _call(block: Json, arguments: str) -> Json:
    return {"id": block["id"], "type": "function", "function": {"name": block["name"], "arguments": arguments}}


def _conversation(given: list[Json]) -> tuple[list[Json], list[Json]]:
    """Return the system prompt, and turns that alternate. The results of tools are the user's."""
    system: list[Json] = []
    turns: list[Json] = []
    for message in given:
        role, blocks = message["role"], _blocks(message.get("content"))
        if role == "tool":
            role, blocks = "user", [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": blocks}]
        for call in message.get("tool_calls") or ():
            name, arguments = call["function"]["name"], _arguments(call["function"]["arguments"])
            blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        if role in ("system", "developer"):
            system += blocks
        elif turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return system, turns


def _arguments(text: str) -> Json:
    """Return a call's arguments. A small model may have garbled them, and its turn stays in the conversation."""
    with contextlib.suppress(ValueError, TypeError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}


def _blocks(content: Any) -> list[Json]:
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    return [_block(part) for part in parts if part["type"] != "text" or part["text"].strip()]


def _block(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "text", "text": part["text"]}
    if part["type"] != "image_url":
        raise RequestError(400, f"A model of Anthropic's dialect cannot be sent {part['type']}.", "messages")
    url = part["image_url"]["url"]
    kind, inline, data = url.removeprefix("data:").partition(";base64,")
    source = {"type": "base64", "media_type": kind, "data": data} if inline else {"type": "url", "url": url}
    return {"type": "image", "source": source}


def _sampling(asked: Json) -> Json:
    found = {"max_tokens": asked.get("max_completion_tokens") or asked.get("max_tokens") or _USUAL_MAX_TOKENS}
    if asked.get("temperature") is not None:  # Some of its models refuse the two together.
        found["temperature"] = min(asked["temperature"], 1)
    elif asked.get("top_p") is not None:
        found["top_p"] = asked["top_p"]
    stop = asked.get("stop") or []
    if sequences := [text for text in ([stop] if isinstance(stop, str) else stop) if text.strip()]:
        found["stop_sequences"] = sequences
    return found | ({"stream": True} if asked.get("stream") else {})


def _tools(asked: Json) -> Json:
    tools = [
        {
            "name": function["name"],
            "description": function.get("description") or "",
            "input_schema": function.get("parameters") or {"type": "object", "properties": {}},
        }
        for function in (tool["function"] for tool in asked.get("tools") or ())
    ]
    given = asked.get("tool_choice") or "auto"
    choice: Json = {"type": _CHOICES[given]} if isinstance(given, str) else {"type": "tool", **given["function"]}
    if asked.get("parallel_tool_calls") is False and given != "none":
        choice["disable_parallel_tool_use"] = True
    return {"tools": tools, "tool_choice": choice} if tools else {}
