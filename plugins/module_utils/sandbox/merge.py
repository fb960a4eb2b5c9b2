"""Merge the managed keys into a config that the program also writes to.

This runs inside the sandbox, where a link that the assistant planted leads nowhere of value.
"""

from __future__ import annotations

import json
import os
import sys
import time

_MAX_BYTES = 8 * 1024 * 1024


def main(arguments: list[str]) -> int:
    """Set the config aside if the program has added to it, so that the next start makes a clean one."""
    path = arguments[0]
    if _read(path) != _read(_record(path)) and os.path.lexists(path):
        aside = f"{path}.replaced-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}"
        os.chmod(path, 0o600)
        os.rename(path, aside)
        print(f"Kept {os.path.abspath(aside)}")
    return 0


def merge_config(path: str, managed: dict[str, object]) -> None:
    """Set every managed key, drop those that are managed no longer, and keep the rest."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    record = _record(path)
    present, previous = _read(path), _read(record)
    merged = _merge(present, previous, managed)
    for target, old, new in ((path, present, merged), (record, previous, managed)):
        if json.dumps(old) != json.dumps(new):  # As text, because 1 == True.
            temporary = f"{target}.{os.urandom(6).hex()}"
            with open(temporary, "x", encoding="utf-8") as file:
                file.write(json.dumps(new, indent=2, ensure_ascii=False) + "\n")
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, target)


def _record(path: str) -> str:
    """Where the keys that were managed last time are noted."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.paddock")


def _merge(present: object, previous: object, managed: dict[str, object]) -> dict[str, object]:
    merged = dict(present) if isinstance(present, dict) else {}
    before = previous if isinstance(previous, dict) else {}
    for key in before.keys() - managed.keys():
        merged[key] = _merge(merged.get(key), before[key], {}) if isinstance(before[key], dict) else None
        if not merged[key]:
            del merged[key]
    for key, value in managed.items():
        merged[key] = _merge(merged.get(key), before.get(key), value) if isinstance(value, dict) else value
    return merged


def _read(path: str) -> dict[str, object]:
    """Set an unreadable file aside rather than lose it, or never start."""
    if not os.path.lexists(path):
        return {}
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                content = json.loads(file.read(_MAX_BYTES))
            if isinstance(content, dict):
                return content
    except (OSError, ValueError, RecursionError):
        pass
    aside = f"{path}.unreadable-{time.time_ns()}"
    os.rename(path, aside)
    print(f"{path} is not a JSON object. It is kept as {aside}, and a new one is written.", file=sys.stderr)
    return {}
