"""Copy Ansible's values into Python's own types, within limits of size."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..module_utils.errors import PaddockError
from ..module_utils.model import text


def plain(value: Any, where: str) -> Any:
    """Return a copy that is free of Ansible's tags and lazy containers."""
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
    """Tell whether Ansible has nothing in a value to evaluate or to decrypt."""
    written = json.dumps(plain(value, where), skipkeys=True, default=lambda _other: "{{")
    return not re.search(r"\{[{%#]|#jinja2:", written)
