"""The race against Ollama, as run on the host. Both get the same requests in OpenAI's dialect, and take turns.

Times are taken by the client, and token counts are each server's own.
"""

from __future__ import annotations

import contextlib
import difflib
import http.client
import json
import random
import statistics
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

PORTS = {"paddock": 50080, "ollama": 11434}
WORDS = (
    "river garden window letter market winter engine doctor island ladder mirror number orange pencil rabbit silver "
    "summer table valley water yellow bridge candle forest harbor kitchen morning paper road stone"
)
TOPICS = ("a lighthouse keeper", "a journey by train", "an old garden", "a lost dog", "a winter market")
FILE = '''\
"""Keep the stock of a small shop."""

import json


class Stock:
    def __init__(self, path):
        self.path = path
        self.items = {}
        self.limit = 100

    def load(self):
        with open(self.path) as file:
            self.items = json.load(file)

    def save(self):
        with open(self.path, "w") as file:
            json.dump(self.items, file, indent=2)

    def add(self, name, count):
        total = self.items.get(name, 0) + count
        if total > self.limit:
            raise ValueError("no room on the shelf")
        self.items[name] = total

    def take(self, name, count):
        if self.items.get(name, 0) < count:
            raise KeyError(name)
        self.items[name] -= count

    def sold_out(self):
        return sorted(n for n, c in self.items.items() if not c)


def main():
    stock = Stock("stock.json")
    stock.load()
    stock.add("apples", 12)
    print("Sold out:", stock.sold_out())
    stock.save()
'''


class VoidError(Exception):
    """A server did other work than the one that is to be timed."""


@dataclass
class Answer:
    sent: float
    first: float
    last: float
    read: int
    written: int
    # How many of the written tokens were guessed ahead. Only llama-server tells.
    guessed: int
    text: str


@dataclass
class Turn:
    """One server's go at one round. The label starts the prompt, so that none of it is in a cache."""

    port: int
    model: str
    number: int
    label: str

    def ask(self, question: str, tokens: int, temperature: float) -> Answer:
        messages = [{"role": "system", "content": f"{self.label}. Be helpful."}, {"role": "user", "content": question}]
        request = {"model": self.model, "messages": messages, "max_tokens": tokens, "temperature": temperature}
        request |= {"seed": self.number, "stream": True, "stream_options": {"include_usage": True}}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=900)) as connection:
            sent = time.perf_counter()
            connection.request("POST", "/v1/chat/completions", json.dumps(request))
            reply = connection.getresponse()
            if reply.status != 200:
                raise ConnectionError(f"Port {self.port} answered {reply.status}: {reply.read(300)!r}")
            chunks = [(time.perf_counter(), json.loads(line[5:])) for line in reply if line.startswith(b"data: {")]
        pieces = [
            (at, c["delta"]["content"]) for at, got in chunks for c in got["choices"] if c["delta"].get("content")
        ]
        end, last = chunks[-1]
        counts = last["usage"]["prompt_tokens"], last["usage"]["completion_tokens"]
        guessed = last.get("timings", {}).get("draft_n_accepted", 0)
        return Answer(sent, pieces[0][0] if pieces else end, end, *counts, guessed, "".join(text for _, text in pieces))

    def story(self, tokens: int, client: int = 0) -> Answer:
        """Not at temperature 0, where a small model goes round in circles, and guessing ahead would be too easy."""
        return self.ask(f"Write a long story about {TOPICS[(self.number + client) % len(TOPICS)]}.", tokens, 0.8)


# Tokens, the seconds that they took, and how many of them were guessed.
Lap = tuple[int, float, int]


def reading(turn: Turn, words: int) -> Lap:
    text = " ".join(random.Random(turn.number).choices(WORDS.split(), k=words))
    answer = turn.ask(f"Which word is the most common here? {text}", 1, 0)
    return answer.read, answer.last - answer.sent, 0


def writing(turn: Turn, tokens: int) -> Lap:
    answer = turn.story(tokens)
    return answer.written - 1, answer.last - answer.first, answer.guessed


def editing(turn: Turn, tokens: int) -> Lap:
    """Timed from the request to the last token, so the reading counts too."""
    order = "Change the limit from 100 to 250. Reply with the whole file and nothing else."
    answer = turn.ask(f"```python\n{FILE}```\n\n{order}", tokens, 0)
    if difflib.SequenceMatcher(None, FILE.split(), answer.text.split(), autojunk=False).ratio() < 0.8:
        raise VoidError(f"the answer from port {turn.port} does not repeat the file")
    return answer.written, answer.last - answer.sent, answer.guessed


def three_clients(turn: Turn, tokens: int) -> Lap:
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(turn.story, [tokens] * 3, range(3)))
    seconds = max(answer.last for answer in answers) - min(answer.sent for answer in answers)
    return sum(answer.written for answer in answers), seconds, sum(answer.guessed for answer in answers)


WORKS = {work.__name__: work for work in (reading, writing, editing, three_clients)}


def race(work: Callable[[Turn, int], Lap], size: int, rounds: int, models: dict[str, str]) -> dict[str, Any]:
    laps: dict[str, list[Lap]] = {side: [] for side in PORTS}
    for number in range(rounds):
        label = f"Talk {uuid.uuid4().int % 10**6}"
        for side in list(PORTS)[:: -1 if number % 2 else 1]:
            try:
                laps[side].append(work(Turn(PORTS[side], models[side], number + 1, label), size))
            except VoidError as error:
                return {"void": str(error)}
    rates = {side: [tokens / seconds for tokens, seconds, _guessed in laps[side]] for side in PORTS}
    ratios = [ours / theirs for ours, theirs in zip(*rates.values(), strict=True)]
    tokens, _seconds, guessed = map(sum, zip(*laps["paddock"], strict=True))
    found = {side: statistics.median(rates[side]) for side in PORTS}
    return found | {"ratios": ratios, "guessed": guessed / tokens}


def main() -> None:
    """Take Ollama's name for the model, and each work's size and rounds as JSON."""
    models = {"paddock": "local-chat", "ollama": sys.argv[1]}
    first = [Turn(PORTS[side], models[side], 0, "Wake up").story(8) for side in PORTS]
    if first[0].read != first[1].read:
        raise ValueError(f"The two make different prompts of one request: {first[0].read} and {first[1].read} tokens")
    print(json.dumps({name: race(WORKS[name], *plan, models) for name, plan in json.loads(sys.argv[2]).items()}))


if __name__ == "__main__":
    main()
