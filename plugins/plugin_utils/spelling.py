"""Catch variables that were meant for Paddock and would do nothing."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable

from ..module_utils.errors import PaddockError, suggestion

# One slip in "nanobot" scores 0.86 or more; "local_lb" against "local_llm" scores 0.82.
_NEARLY = 0.85


def refuse_unknown(names: Iterable[str], prefixes: Collection[str], known: Collection[str]) -> None:
    """A name is Paddock's if it has one of the prefixes, or is a known name with a slip in its prefix."""
    endings = [(prefix, name.removeprefix(prefix)) for prefix in prefixes for name in known if name.startswith(prefix)]
    for name in sorted(set(names) - set(known)):
        plain = name.lower().replace("-", "_")
        for prefix in prefixes:
            if plain.startswith(f"{prefix}_"):
                hint = suggestion(plain, (other for other in known if other.startswith(f"{prefix}_")))
                raise PaddockError(f"{name} is not a variable that Paddock knows. {hint}")
        for prefix, ending in endings:
            stem = plain.removesuffix(ending)
            if stem != plain and stem[:1] != "_" and difflib.SequenceMatcher(None, stem, prefix).ratio() >= _NEARLY:
                raise PaddockError(f"{name} is not a variable that Paddock knows. Did you mean {prefix}{ending}?")
