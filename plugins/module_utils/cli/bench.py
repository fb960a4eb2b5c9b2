"""`paddock bench`: measure the inference services as their users meet them."""

import argparse
import statistics
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..errors import PaddockError
from ..model.description import Offer
from ..service import sample_audio, smoke_tests
from ..state.store import Store
from ..system.inference_client import Client
from ..system.systemd import Manager
from . import capacity, output, tuning

# A measure, its value, its unit, and how many clients there were.
Result = tuple[str, float, str, int]

_TEXTS = [f"Note {number}: {' '.join(smoke_tests.DOCUMENTS[:2])}" for number in range(32)]
_MAX_CLIENTS = 256


def main(options: argparse.Namespace, stored: Store) -> output.Report:
    if options.apply and not options.tune:
        raise PaddockError("--apply keeps what --tune finds. Run paddock bench --tune --apply.")
    manager = Manager(stored.layout)
    services = capacity.named(options.service, stored) or [
        service for service in stored.runnables().values() if manager.state(f"{service.unit}.service").active
    ]
    offers = [(service, offer) for service in services for offer in service.offers.values() if offer.api]
    if options.tune:
        offers = [(service, offer) for service, offer in offers if tuning.tunables(service, stored)]
    if not offers:
        raise PaddockError(f"No service to {'tune' if options.tune else 'measure'} is running. See paddock status.")
    if options.tune:
        return tuning.tune(*offers[0], options, stored)
    rows: list[dict[str, Any]] = []
    for service, offer in offers:
        output.note(f"Measuring {service.name}")
        client = Client.of(service, offer, stored.full_environment(service))
        for measure, value, unit, clients in _measure(client, offer, options):
            rows.append({"service": service.name, "measure": measure, "clients": clients, "value": value, "unit": unit})
    cells = [[r["service"], r["measure"], str(r["clients"]), f"{r['value']:.2f} {r['unit']}"] for r in rows]
    return output.Report({"results": rows}, output.table(("SERVICE", "MEASURE", "CLIENTS", "RESULT"), cells))


def _measure(client: Client, offer: Offer, options: argparse.Namespace) -> Iterator[Result]:
    if offer.api == "chat":
        most = min(options.clients or offer.facts.get("slots", 1), _MAX_CLIENTS)
        client.stream("Wake up.", 1)
        for clients in sorted({*range(1, min(most, 4) + 1), *(2**n for n in range(most.bit_length())), most}):
            yield from _chat(client, clients, options.prompt or 128)
    elif offer.api == "embedding":
        yield "embeddings", len(_TEXTS) / _seconds(lambda: client.embed(_TEXTS)), "a second", 1
    elif offer.api == "rerank":
        taken = _seconds(lambda: client.rerank(smoke_tests.QUERY, _TEXTS))
        yield "documents ranked", len(_TEXTS) / taken, "a second", 1
    elif offer.api == "transcription":
        taken = _seconds(lambda: client.transcribe(sample_audio.OGG))
        yield "real-time factor", taken / sample_audio.SECONDS, "s for each s", 1
    else:
        lengths: list[float] = []
        taken = _seconds(lambda: lengths.append(client.speak(_TEXTS[0]).seconds))
        yield "real-time factor", taken / statistics.median(lengths), "s for each s", 1


def _chat(client: Client, clients: int, prompt: int) -> Iterator[Result]:
    """Measure several chats at once. The rate is that of all together, from the first token that any of them gets."""
    with ThreadPoolExecutor(clients) as pool:
        streams = list(pool.map(client.stream, [tuning.filler(prompt)] * clients, [tuning.REPLY_TOKENS] * clients))
    yield "first token", statistics.median(stream.first - stream.sent for stream in streams), "s", clients
    span = max(stream.last for stream in streams) - min(stream.first for stream in streams)
    yield "tokens", (sum(stream.tokens for stream in streams) - 1) / max(span, 1e-6), "a second", clients


def _seconds(work: Callable[[], object]) -> float:
    """Time the work three times, and return the median."""
    return statistics.median(timeit.repeat(work, number=1, repeat=3))
