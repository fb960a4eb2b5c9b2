"""`paddock calibrate`: from an assistant's real prompt and the server's real speed to the settings that suit them."""

import argparse
import math
import os
import re
import time
from typing import Any

from ..errors import PaddockError
from ..model.runnable import Runnable
from ..state.store import Store
from ..system.inference_client import Client
from ..system.systemd import Manager
from . import ask, output

_QUESTION = "Reply with the one word: ready"
# Room beside the prompt: for a conversation with its tool results, and for one long reply.
_HISTORY, _REPLY = 16384, 8192
_CONTEXT_STEP = 4096
# A server slows down as its context fills, and a request may have to wait for another.
_MARGIN = 2
_SAMPLE_WORDS, _SAMPLE_TOKENS = 128, 32


def main(options: argparse.Namespace, stored: Store) -> output.Report:
    assistant = ask.find(options.assistant, stored)
    need = stored.description(assistant.name).needs.get("chat")
    server = next((service for service in stored.runnables().values() if "chat" in service.offers), None)
    if not (need and server):
        raise PaddockError(
            f"{assistant.name} does not use a chat server of this host, so there is nothing to measure here. "
            "For a server of the pool, run paddock bench on its host."
        )
    offer = server.offers["chat"]
    present = offer.facts["context"]
    output.note(f"Measuring {assistant.name}. Keep other users off {server.name} meanwhile.")
    prompt = _prompt_tokens(assistant, server, stored, options.timeout)
    client = Client.of(server, offer, stored.full_environment(server))
    stream = client.stream(" ".join(os.urandom(2).hex() for _word in range(_SAMPLE_WORDS)), _SAMPLE_TOKENS)
    reading = stream.prompt / (stream.first - stream.sent)
    writing = (stream.tokens - 1) / max(stream.last - stream.first, 1e-6)
    context, seconds = advice(prompt, reading, writing, need.at_least.get("context", 0))
    report: dict[str, Any] = {
        "assistant": assistant.name,
        "prompt_tokens": prompt,
        "read_tokens_per_second": round(reading, 1),
        "written_tokens_per_second": round(writing, 1),
        "present_context": present,
        "settings": {offer.variables["context"]: context, f"{assistant.role}_timeout": seconds},
    }
    lines = [
        f"A conversation with {assistant.name} starts at {prompt} tokens, of {present} in a slot.",
        f"{server.name} reads {reading:.0f} tokens a second, and writes {writing:.1f}.",
        f"So a first answer takes about {prompt / reading:.0f} s to begin. Set at least:\n",
    ]
    return output.Report(report, lines + [f"{variable}: {value}" for variable, value in report["settings"].items()])


def advice(prompt: int, reading: float, writing: float, least: int) -> tuple[int, int]:
    """Return the context, and the seconds in which the server can read a full one afresh and write a long reply."""
    context = math.ceil(max(prompt + _HISTORY + _REPLY, least) / _CONTEXT_STEP) * _CONTEXT_STEP
    seconds = _MARGIN * ((context - _REPLY) / reading + _REPLY / writing)
    return context, math.ceil(seconds / 60) * 60


def _prompt_tokens(assistant: Runnable, server: Runnable, stored: Store, timeout: float) -> int:
    """Ask the assistant, and take the prompt's size from the server's log. Only the server can count it."""
    began = time.time()
    ask.answer(assistant, _QUESTION, stored, timeout)
    for _attempt in range(20):
        time.sleep(0.25)  # The journal lags a little behind.
        log = Manager(stored.layout).last_lines(server.unit, began, 5000)
        if sizes := prompt_sizes(log):
            return max(sizes)
    raise PaddockError(f"The log of {server.name} tells of no request. Is {assistant.name} set to use another model?")


def prompt_sizes(log: str) -> list[int]:
    """Return each finished request's prompt size: what it left in its slot, cached or not, less what was written."""
    pairs = re.findall(r"(?<!prompt) eval time =[^/]*/ *(\d+) tokens.*?stop processing: n_\w+ = (\d+)", log, re.DOTALL)
    return [int(held) - int(written) + 1 for written, held in pairs]
