"""Nested settings: merging them, listing them and hiding their secrets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

Tree = dict[str, Any]
HIDDEN = "********"
_SECRET_KEY = re.compile(r"key|secret|passw|token(?!s)|auth|credential|cookie", re.IGNORECASE)


def overlay(base: Tree, over: Tree) -> Tree:
    """Merge mappings; anything else in `over` replaces what was there.

    max_tokens lands on an existing maxTokens. Programs that read both spellings would otherwise
    pick one of the two, and lose the other in silence.
    """
    merged = dict(base)
    spellings = {_plain(key): key for key in base}
    for given, value in over.items():
        key = given if given in base else spellings.get(_plain(given), given)
        below = merged.get(key)
        merged[key] = overlay(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return merged


def leaves(tree: Tree, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in tree.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def masked(value: Any, key: str = "") -> Any:
    """A copy for display, without the text under keys that look secret."""
    if isinstance(value, dict):
        return {name: masked(child, name) for name, child in value.items()}
    if isinstance(value, list):
        return [masked(child, key) for child in value]
    return HIDDEN if isinstance(value, str) and _SECRET_KEY.search(key) else value


def _plain(key: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), key)
