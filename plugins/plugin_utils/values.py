"""Convert variables to the types in a role's argument spec, as people write them."""

from __future__ import annotations

import datetime
import json
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.errors import PaddockError, suggestion
from ..module_utils.model import mounts, text

# Gives back a number's text as its file has it: empty for one that was computed, and None if the text is lost.
AsTyped = Callable[[object], str | None]

_BOOLEANS = dict.fromkeys(("yes", "y", "true", "on", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "off", "0"), False
)


def convert(name: str, value: object, option: Mapping[str, Any], as_typed: AsTyped) -> Any:
    """Messages never quote the value of a mapping or a list, which may hold a secret."""
    kind = option.get("type", "str")
    if kind == "raw" and option.get("default") == "auto" and str(value).strip().lower() == "auto":
        return "auto"
    if kind == "int" or (kind == "raw" and option.get("default") == "auto"):
        return _integer(name, as_typed(value) or value, zero=option.get("default") == 0 or name.endswith("reserve_mb"))
    if kind == "bool":
        return _boolean(name, value)
    if kind == "list":
        words = _words(name, value, as_typed)
        return [_integer(name, word) for word in words] if option.get("elements") == "int" else words
    if kind == "dict":
        return _mapping(name, value, as_typed)
    if kind == "raw":
        return plain(value, name)
    word = "" if value is None else _string(name, value, as_typed).strip()
    return _choice(name, word, option["choices"]) if "choices" in option else word


def plain(value: Any, where: str) -> Any:
    """A copy in Python's own types, free of Ansible's tags and lazy containers."""
    count = 0

    def copy(node: Any, depth: int) -> Any:
        nonlocal count
        count += 1
        if depth > text.MAX_DEPTH or count > text.MAX_ITEMS:
            raise PaddockError(f"{where} is too large. Keep it to {text.MAX_DEPTH} levels and {text.MAX_ITEMS} values.")
        if isinstance(node, Mapping):
            return {copy(key, depth): copy(child, depth + 1) for key, child in node.items()}
        if isinstance(node, list | tuple):
            return [copy(child, depth + 1) for child in node]
        if isinstance(node, str):
            return "".join(node)
        return next((kind(node) for kind in (bool, int, float) if isinstance(node, kind)), node)

    return copy(value, 0)


def is_literal(value: object, where: str) -> bool:
    """Whether Ansible has nothing in it to evaluate or to decrypt."""
    written = json.dumps(plain(value, where), skipkeys=True, default=lambda _: "{{")
    return not re.search(r"\{[{%#]|#jinja2:", written)


def _integer(name: str, value: object, *, zero: bool = False) -> int:
    digits = str(value).strip()
    if isinstance(value, bool) or not re.fullmatch(r"\+?(\d{1,9}|\d{1,3}([_,]\d{3}){1,2})(\.0)?", digits, re.ASCII):
        raise PaddockError(f"{name} is {digits[:40]!r}, which is not a whole number. Write digits only.")
    number = int(digits.removesuffix(".0").replace(",", ""))
    if number == 0 and not zero:
        raise PaddockError(f"{name} is 0. Set it to a positive number.")
    return number


def _boolean(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _BOOLEANS:
        raise PaddockError(f"{name} is {word[:40]!r}. Write true or false.")
    return _BOOLEANS[word]


def _choice(name: str, word: str, choices: list[str]) -> str:
    if word.lower() not in choices:
        raise PaddockError(f"{name} cannot be {word[:40]!r}. {suggestion(word.lower(), choices)}")
    return "".join(word.lower())


def _string(where: str, value: object, as_typed: AsTyped) -> str:
    """YAML reads 0123 as 83 and 1.10 as 1.1, so a number counts only as it was typed."""
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, int | float | datetime.date) and not isinstance(value, bool):
        if typed := as_typed(value):
            return typed
        if isinstance(value, int) and typed is not None:
            return str(int(value))
    if value is None:
        raise PaddockError(f'{where} has no value. Give it one, or write "" for empty text.')
    if isinstance(value, Mapping | list):
        raise PaddockError(f"{where} must be text, not a list or a mapping. Put it in quotes.")
    raise PaddockError(
        f"{where} is not text as YAML reads it, so it could not be passed on as typed. "
        "Put it in quotes, with no !unsafe mark."
    )


def _words(name: str, value: object, as_typed: AsTyped) -> list[str]:
    if value is None:
        return []
    if isinstance(value, list | tuple):
        return [_string(f"{name}: item {number}", item, as_typed) for number, item in enumerate(value, 1)]
    if isinstance(value, Mapping | bool):
        raise PaddockError(f"{name} must be a list. Write it like this: [first, second]")
    line = _string(name, value, as_typed)
    text.check_value(line, name)
    if name.endswith("_senders"):  # A phone number has spaces in it.
        return [entry for entry in re.split(r"[,;\n]", line) if entry.strip()]
    if not name.endswith("_args"):
        return mounts.split(line, name)
    try:
        return shlex.split(line)
    except ValueError:
        raise PaddockError(f"{name} has an unclosed quote or a final backslash. Write it as a list.") from None


def _mapping(name: str, value: object, as_typed: AsTyped) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise PaddockError(f"{name} must be a mapping. Write it like this: {{NAME: value}}")
    if name.endswith("_mb"):
        cards = {_string(f"A card in {name}", key, as_typed).lower(): value[key] for key in value}
        return {f"0000:{card}"[-12:]: _integer(name, size) for card, size in cards.items()}
    if not name.endswith(("_env", "_secrets")):
        tree: dict[str, Any] = plain(value, name)
        return tree
    keys = {key: _string(f"A name in {name}", key, as_typed) for key in value}
    text.check_environment(dict.fromkeys(keys.values(), ""), name)
    return {word: _string(f"{name}: {word}", value[key], as_typed) for key, word in keys.items()}
