"""How much memory, processor time and how many tasks an assistant may take."""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import PaddockError, suggestion
from ..model.inference import AUTO

# For each key of _limits: its directive, its default, the form of a value, and an example.
_KEYS = {
    "memory": ("MemoryMax", "50%", r"[1-9]\d{0,5}[MGT]|[1-9]\d?%", "4G or 25%"),
    "cpu": ("CPUQuota", AUTO, r"[1-9]\d{0,4}%|auto", "200% for two cores"),
    "tasks": ("TasksMax", "1024", r"[1-9]\d{1,6}", "1024"),
}
_SHARE_OF_CORES = 75


def directives(given: Mapping[str, Any], where: str) -> dict[str, str]:
    for key in sorted(given.keys() - _KEYS.keys(), key=str):
        raise PaddockError(f"{where} has an unknown key {key}. {suggestion(str(key), _KEYS)}")
    found = {}
    for key, (directive, default, form, example) in _KEYS.items():
        typed = str(given.get(key, default)).strip().lower()
        value = re.sub(r" *([mgt])i?b?$", lambda match: match[1].upper(), typed)
        if typed != "none":
            if not re.fullmatch(form, value, re.ASCII):
                raise PaddockError(f"{where}: {key} cannot be {typed[:40]!r}. Write it like {example}, or none.")
            found[directive] = value
    return found


def check(limits: Mapping[str, str], where: str) -> None:
    forms = {directive: form for directive, _default, form, _example in _KEYS.values()}
    if not all(name in forms and re.fullmatch(forms[name], value, re.ASCII) for name, value in limits.items()):
        raise PaddockError(f"{where} has a limit that is not one of {', '.join(forms)}, or a value of another form.")


def for_unit(limits: Mapping[str, str], cores: int) -> list[tuple[str, str]]:
    """Return the directives for the limits. At the memory limit the greediest command dies, and the assistant lives."""
    found = [(name, f"{_SHARE_OF_CORES * cores}%" if value == AUTO else value) for name, value in limits.items()]
    return [*found, ("CPUWeight", "50"), ("OOMPolicy", "continue")] if found else []
