"""Write a tree of settings as JSON, TOML or YAML. The standard library writes only the first."""

import json
import re
from collections.abc import Iterator
from typing import Any

# What TOML or YAML would refuse in a string, or take for the end of a line.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def dump(tree: dict[str, Any], path: str) -> str:
    if path.endswith(".toml"):
        return "".join(_tables(tree, ())).lstrip("\n")
    if path.endswith((".yaml", ".yml")):
        return "".join(_block(tree, "")) or "{}\n"
    return json.dumps(tree, indent=2, ensure_ascii=False) + "\n"


def key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _scalar(name)


def inline(value: Any) -> str:
    """Write one value in TOML, on one line. TOML has no null, so those are left out."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key(k)} = {inline(v)}" for k, v in value.items() if v is not None) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(item) for item in value if item is not None) + "]"
    return _scalar(value)


def _tables(tree: dict[str, Any], path: tuple[str, ...], heading: str = "[{}]") -> Iterator[str]:
    below = {name: value for name, value in tree.items() if isinstance(value, dict) or _all_tables(value)}
    own = [f"{key(k)} = {inline(v)}\n" for k, v in tree.items() if k not in below and v is not None]
    if path and (own or not below or heading != "[{}]"):
        yield f"\n{heading.format('.'.join(map(key, path)))}\n"
    yield from own
    for name, value in below.items():
        for table in value if isinstance(value, list) else [value]:
            yield from _tables(table, (*path, name), "[[{}]]" if isinstance(value, list) else "[{}]")


def _all_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _block(tree: dict[str, Any], indent: str) -> Iterator[str]:
    for name, value in tree.items():
        if isinstance(value, dict) and value:
            yield f"{indent}{_scalar(name)}:\n"
            yield from _block(value, f"{indent}  ")
        else:
            yield f"{indent}{_scalar(name)}: {_flow(value)}\n"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_scalar(name)}: {_flow(child)}" for name, child in value.items()) + "}"
    return "[" + ", ".join(map(_flow, value)) + "]" if isinstance(value, list) else _scalar(value)


def _scalar(value: Any) -> str:
    if isinstance(value, float):  # YAML 1.1 reads 1e-05 as text.
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
    if hasattr(value, "isoformat"):  # A program may have put a time in its own TOML.
        return str(value.isoformat())
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
