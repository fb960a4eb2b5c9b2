"""`paddock bench --tune`: find the threads and the batch size that suit a chat server."""

import argparse
import math
import os
from typing import Any

from .. import files
from ..errors import PaddockError
from ..model.description import Offer
from ..model.runnable import Runnable
from ..service import health
from ..state import userfiles
from ..state.store import Store
from ..system.hardware import detect
from ..system.inference_client import Client
from ..system.systemd import Manager
from . import lifecycle, output

REPLY_TOKENS = 32
_BATCHES = (128, 256, 512, 1024, 2048)


def tune(service: Runnable, offer: Offer, options: argparse.Namespace, stored: Store) -> output.Report:
    """Try threads and batch sizes, one at a time with the best so far of the other, and print the best."""
    variables, manager = tunables(service, stored), Manager(stored.layout)
    environment = stored.full_environment(service)
    for variable in variables.values() & userfiles.read(service, stored.layout).environment.keys():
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
            output.note(f"Trying {settings['threads']} threads with batches of {settings['batch']}")
            files.write(
                stored.layout.tuning_variables(service.name), files.as_json({variables[k]: str(v) for k, v in key})
            )
            try:
                health.restart(service, manager, environment)
                stream = Client.of(service, offer, environment).stream(filler(prompt), REPLY_TOKENS)
                trials[key] = stream.last - stream.sent
            except PaddockError:  # A large batch may not fit.
                trials[key] = math.inf
        return trials[key]

    with stored.lock(lifecycle.LOCK_SECONDS):
        try:
            for name, values in tries.items():
                best = min((best | {name: value} for value in values), key=trial)
        finally:
            stored.layout.tuning_variables(service.name).unlink(missing_ok=True)
            health.restart(service, manager, environment)
    if trial(best) == math.inf:
        raise PaddockError(f"No trial worked. Try a shorter --prompt than {prompt}.")
    return _report(trials, {f"{service.role}_{name}": value for name, value in best.items()})


def _report(trials: dict[Any, float], settings: dict[str, int]) -> output.Report:
    rows = [dict(key) | {"seconds": None if taken == math.inf else round(taken, 2)} for key, taken in trials.items()]
    cells = [["failed" if value is None else str(value) for value in row.values()] for row in rows]
    lines = output.table(("THREADS", "BATCH", "SECONDS"), cells)
    lines += ["\nFor the inventory:", *(f"{name}: {value}" for name, value in settings.items())]
    return output.Report({"trials": rows, "settings": settings}, lines)


def tunables(service: Runnable, stored: Store) -> dict[str, str]:
    inference = stored.description(service.name).inference
    return inference.tuning if inference else {}


def filler(tokens: int) -> str:
    """Return a prompt of this many tokens. Each of its words is one token in the usual vocabularies."""
    words = ("one", "two", "three", "four", "five", "six", "seven")
    return " ".join(words[number % len(words)] for number in range(tokens))
