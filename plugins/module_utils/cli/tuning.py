"""`paddock bench --tune`: find the threads and the batch size that suit a chat server, and with `--apply` keep them."""

from __future__ import annotations

import argparse
import math
import os
import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import files
from ..errors import PaddockError
from ..model import envfile
from ..model.description import Offer
from ..model.runnable import Runnable
from ..service import health
from ..state import userfiles
from ..state.changes import Changes, File
from ..state.store import Store
from ..system.hardware import detect
from ..system.inference_client import Client
from ..system.systemd import Manager
from . import lifecycle, output

REPLY_TOKENS = 32
_BATCHES = (128, 256, 512, 1024, 2048)
_MARK = "# From paddock bench --tune --apply"


def tune(service: Runnable, offer: Offer, options: argparse.Namespace, stored: Store) -> output.Report:
    """Try threads and batch sizes, one at a time with the best so far of the other, and print the best."""
    variables, manager = tunables(service, stored), Manager(stored.layout)
    environment, path = stored.full_environment(service), stored.layout.env_file(service.unit)
    for name in variables.values() & userfiles.read(service, stored.layout).environment.keys():
        if not _line(name).search(_text(path)):
            raise PaddockError(f"{path} sets {name}. Remove that line first.")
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
        if options.apply:
            _keep({variables[name]: value for name, value in best.items()}, service, stored)
    settings = {f"{service.role}_{name}": value for name, value in best.items()}
    return _report(trials, settings, path if options.apply else None)


def _keep(values: Mapping[str, int], service: Runnable, stored: Store) -> None:
    """Put them in the user's env file, and restart the server. If it does not come up, put the file back."""
    manager, environment = Manager(stored.layout), stored.full_environment(service)
    path, changes = stored.layout.env_file(service.unit), Changes()
    text = _text(path)
    for name in values:
        text = _line(name).sub("", text)
    lines = [*filter(None, [text.rstrip("\n")]), *(f"{name}={value}  {_MARK}" for name, value in values.items())]
    changes.want(path.resolve(), File("".join(f"{line}\n" for line in lines).encode()))  # A link stays a link.
    changes.apply()
    try:
        health.restart(service, manager, environment)
    except PaddockError as error:
        changes.undo()
        health.restart(service, manager, environment)
        raise PaddockError(f"{error}\nIt runs with its previous settings again.") from None


def _line(name: str) -> re.Pattern[str]:
    """Match a line that an earlier --apply wrote. Any other is the user's own, and is never touched."""
    return re.compile(rf"^{re.escape(name)}=\d+ +{_MARK}$\n?", re.MULTILINE)


def _text(path: Path) -> str:
    return envfile.decode(files.read(path, userfiles.MAX_BYTES) or b"", str(path))


def _report(trials: dict[Any, float], settings: dict[str, int], kept: Path | None) -> output.Report:
    rows = [dict(key) | {"seconds": None if taken == math.inf else round(taken, 2)} for key, taken in trials.items()]
    cells = [["failed" if value is None else str(value) for value in row.values()] for row in rows]
    lines = output.table(("THREADS", "BATCH", "SECONDS"), cells)
    lines += ["\nFor the inventory:", *(f"{name}: {value}" for name, value in settings.items())]
    lines += [f"\nThey are in force, and kept in {kept}." if kept else "\nAdd --apply to keep them on this host."]
    return output.Report({"trials": rows, "settings": settings, "applied": str(kept) if kept else None}, lines)


def tunables(service: Runnable, stored: Store) -> dict[str, str]:
    inference = stored.description(service.name).inference
    return inference.tuning if inference else {}


def filler(tokens: int) -> str:
    """Return a prompt of this many tokens. Each of its words is one token in the usual vocabularies.

    They are in no order, or the server would guess the reply ahead, and seem faster than it is.
    """
    words = ("one", "two", "three", "four", "five", "six", "seven")
    return " ".join(random.Random(0).choices(words, k=tokens))
