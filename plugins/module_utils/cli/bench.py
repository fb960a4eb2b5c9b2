"""`paddock bench`: measure the inference services as their users meet them."""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .. import files
from ..errors import PaddockError
from ..hardware.detect import detect
from ..host import clip, health, prepare, proofs, userfiles
from ..host.client import Client
from ..host.store import Store
from ..host.systemd import Manager
from ..model.description import Offer
from ..model.runnable import Runnable
from . import capacity, lifecycle, output

# A measure, its value, its unit, and how many clients there were.
Result = tuple[str, float, str, int]

_REPLY_TOKENS = 32
_BATCHES = (128, 256, 512, 1024, 2048)
_TEXTS = [f"Note {number}: {' '.join(proofs.DOCUMENTS[:2])}" for number in range(32)]
_MAX_CLIENTS = 256


def main(options: argparse.Namespace, stored: Store) -> None:
    manager = Manager(stored.layout)
    services = capacity.named(options.service, stored) or [
        service for service in stored.runnables().values() if manager.state(f"{service.unit}.service").active
    ]
    offers = [(service, offer) for service in services for offer in service.offers.values() if offer.api]
    if options.tune:
        offers = [(service, offer) for service, offer in offers if _knobs(service, stored)]
    if not offers:
        raise PaddockError(f"No service to {'tune' if options.tune else 'measure'} is running. See paddock status.")
    if options.tune:
        _tune(*offers[0], options, stored)
        return
    rows: list[dict[str, Any]] = []
    for service, offer in offers:
        print(f"Measuring {service.name}", file=sys.stderr)
        client = Client.of(service, offer, prepare.full_environment(service, stored))
        for measure, value, unit, clients in _measure(client, offer, options):
            rows.append({"service": service.name, "measure": measure, "clients": clients, "value": value, "unit": unit})
    if options.json:
        output.print_json({"results": rows})
    else:
        cells = [[r["service"], r["measure"], str(r["clients"]), f"{r['value']:.2f} {r['unit']}"] for r in rows]
        output.print_table(("SERVICE", "MEASURE", "CLIENTS", "RESULT"), cells)


def _measure(client: Client, offer: Offer, options: argparse.Namespace) -> Iterator[Result]:
    if offer.api == "chat":
        most = min(options.clients or offer.facts.get("slots", 1), _MAX_CLIENTS)
        client.stream("Wake up.", 1)
        for clients in sorted({*range(1, min(most, 4) + 1), *(2**n for n in range(most.bit_length())), most}):
            yield from _chat(client, clients, options.prompt or 128)
    elif offer.api == "embedding":
        yield "embeddings", len(_TEXTS) / _seconds(lambda: client.embed(_TEXTS)), "a second", 1
    elif offer.api == "rerank":
        yield "documents ranked", len(_TEXTS) / _seconds(lambda: client.rerank(proofs.QUERY, _TEXTS)), "a second", 1
    elif offer.api == "transcription":
        yield "real-time factor", _seconds(lambda: client.transcribe(clip.OGG)) / clip.SECONDS, "s for each s", 1
    else:
        lengths: list[float] = []
        taken = _seconds(lambda: lengths.append(client.speak(_TEXTS[0]).seconds))
        yield "real-time factor", taken / statistics.median(lengths), "s for each s", 1


def _chat(client: Client, clients: int, prompt: int) -> Iterator[Result]:
    """The rate is that of all clients together, from the first token that any of them gets."""
    with ThreadPoolExecutor(clients) as pool:
        streams = list(pool.map(lambda _: client.stream(_prompt(prompt), _REPLY_TOKENS), range(clients)))
    yield "first token", statistics.median(stream.first - stream.sent for stream in streams), "s", clients
    span = max(stream.last for stream in streams) - min(stream.first for stream in streams)
    yield "tokens", (sum(stream.tokens for stream in streams) - 1) / max(span, 1e-6), "a second", clients


def _tune(service: Runnable, offer: Offer, options: argparse.Namespace, stored: Store) -> None:
    """Vary one setting at a time, keeping the best so far of the other."""
    knobs, manager = _knobs(service, stored), Manager(stored.layout)
    environment = prepare.full_environment(service, stored)
    for variable in knobs.values() & userfiles.read(service, stored.layout).environment.keys():
        raise PaddockError(f"{stored.layout.env_file(service.unit)} sets {variable}. Remove that line first.")
    cores, prompt = detect().cores, options.prompt or 2048
    tries = {
        "threads": sorted({max(1, cores // 2), cores, len(os.sched_getaffinity(0))}),
        "batch": [size for size in _BATCHES if size < 2 * prompt] or [_BATCHES[0]],
    }
    best, trials = {"threads": cores, "batch": min(512, tries["batch"][-1])}, {}

    def trial(settings: dict[str, int]) -> float:
        key = tuple(settings.items())
        if key not in trials:
            print(f"Trying {settings['threads']} threads with batches of {settings['batch']}", file=sys.stderr)
            files.write(stored.layout.trial(service.name), files.as_json({knobs[k]: str(v) for k, v in key}))
            try:
                health.restart(service, manager, environment)
                stream = Client.of(service, offer, environment).stream(_prompt(prompt), _REPLY_TOKENS)
                trials[key] = stream.last - stream.sent
            except PaddockError:  # A large batch may not fit.
                trials[key] = float("inf")
        return trials[key]

    with stored.lock(lifecycle.PATIENCE):
        try:
            for name, values in tries.items():
                best = min((best | {name: value} for value in values), key=trial)
        finally:
            stored.layout.trial(service.name).unlink(missing_ok=True)
            health.restart(service, manager, environment)
    if trial(best) == float("inf"):
        raise PaddockError(f"No trial worked. Try a shorter --prompt than {prompt}.")
    _report_tuning(trials, {f"{service.role}_{name}": value for name, value in best.items()}, as_json=options.json)


def _report_tuning(trials: dict[Any, float], settings: dict[str, int], *, as_json: bool) -> None:
    rows = [
        dict(key) | {"seconds": None if taken == float("inf") else round(taken, 2)} for key, taken in trials.items()
    ]
    if as_json:
        output.print_json({"trials": rows, "settings": settings})
        return
    cells = [["failed" if value is None else str(value) for value in row.values()] for row in rows]
    output.print_table(("THREADS", "BATCH", "SECONDS"), cells)
    print("\nFor the inventory:", *(f"{name}: {value}" for name, value in settings.items()), sep="\n")


def _knobs(service: Runnable, stored: Store) -> dict[str, str]:
    wish = stored.description(service.name).inference
    return wish.tuning if wish else {}


def _prompt(tokens: int) -> str:
    """Each of these words is one token in the usual vocabularies."""
    words = ("one", "two", "three", "four", "five", "six", "seven")
    return " ".join(words[number % len(words)] for number in range(tokens))


def _seconds(work: Callable[[], object]) -> float:
    """The median of three."""
    times = []
    for _ in range(3):
        began = time.monotonic()
        work()
        times.append(time.monotonic() - began)
    return statistics.median(times)
