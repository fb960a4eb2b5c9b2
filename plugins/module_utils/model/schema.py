"""Build dataclasses from JSON data, refusing unknown keys and wrong types."""

from __future__ import annotations

import dataclasses
import functools
import json
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from .. import files
from ..errors import DamagedError, PaddockError, suggestion

T = TypeVar("T")

_hints = functools.cache(get_type_hints)


def load(kind: type[T], data: object, where: str) -> T:
    """Build a value of this type from JSON data. Errors name the place and never the value, which may be a secret."""
    return cast(T, _load(kind, data, where))


def read(kind: type[T], path: Path, cure: str = "") -> T | None:
    """Load a stored JSON file, if it exists. A damaged one is refused with this cure or, with none, ignored."""
    try:
        raw = files.read(path)
        return None if raw is None else load(kind, json.loads(raw), path.name)
    except (ValueError, RecursionError, PaddockError):
        if cure:
            raise DamagedError(path, cure) from None
        return None


def unknown_key(key: object, known: Iterable[str], where: str) -> PaddockError:
    """Word the refusal of a key. With no space after its colon, a secret value has become part of it."""
    name, colon, _rest = str(key).replace("=", ":").partition(":")
    hint = "Put a colon and a space after it." if colon else suggestion(name, known)
    return PaddockError(f"{where} has an unknown key {name}{colon and ':...'}. {hint}")


def _load(kind: Any, data: object, where: str) -> object:
    if kind is Any or kind is type(data):
        return data
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:
        return None if data is None else _load(arguments[0], data, where)
    if origin is Literal:
        if data not in arguments:
            raise PaddockError(f"{where} must be one of: {', '.join(arguments)}.")
        return data
    if origin is list:
        items = _expect(list, data, where)
        if set(map(type, items)) <= {arguments[0]}:  # A program's list of files has tens of thousands.
            return list(items)
        return [_load(arguments[0], item, f"{where}[{n}]") for n, item in enumerate(items)]
    if origin is dict:
        return {key: _load(arguments[1], item, f"{where}.{key}") for key, item in _expect(dict, data, where).items()}
    if dataclasses.is_dataclass(kind):
        return _record(kind, _expect(dict, data, where), where)
    return _expect(int if kind is float and isinstance(data, int) else kind, data, where)


def _expect(kind: type[T], data: object, where: str) -> T:
    if not isinstance(data, kind) or (isinstance(data, bool) and kind is not bool):
        raise PaddockError(f"{where} must be of type {kind.__name__}, not {type(data).__name__}.")
    return data


def _record(kind: Any, data: dict[str, object], where: str) -> object:
    hints = _hints(kind)
    for key in data.keys() - hints.keys():
        raise unknown_key(key, hints, where)
    for field in dataclasses.fields(kind):
        if field.name not in data and field.default is field.default_factory:  # Both are MISSING.
            raise PaddockError(f"{where} needs the key {field.name}.")
    return kind(**{key: _load(hints[key], value, f"{where}.{key}") for key, value in data.items()})
