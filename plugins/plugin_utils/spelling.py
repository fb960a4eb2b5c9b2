"""Refuse variables that are plainly misspellings of Paddock's. The rest of an inventory is somebody else's."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

from ..module_utils.errors import PaddockError, suggestion
from .roles import Role


def refuse_unknown(variables: Mapping[str, Any], roles: Sequence[Role]) -> None:
    """Name every unknown paddock_ variable, and every near miss of these roles' variables."""
    known = {name: role.prefix for role in roles for name in role.variables}
    lines = []
    for name in sorted(variables.keys() - known.keys() - {"paddock_hardware"}):
        if isinstance(variables[name], dict) and "changed" in variables[name]:
            continue  # What a playbook has registered is no setting, whatever it is called.
        plain = name.lower().replace("-", "_")
        meant = [other for other, prefix in known.items() if _resembles(plain, prefix, other)]
        if not meant and plain.startswith("paddock_"):
            meant = [other for other in known if other.startswith("paddock_")]
        if meant:
            lines.append(f"{name} is not a variable that Paddock knows. {suggestion(plain, meant)}")
    if lines:
        raise PaddockError("\n".join(lines))


def _resembles(name: str, prefix: str, known: str) -> bool:
    """Tell whether a name is a known one with either its ending or its prefix mistyped."""
    ending = known.removeprefix(prefix)
    if name.startswith(f"{prefix}_"):
        typed = name.removeprefix(prefix)
        return _one_slip(typed, ending) or difflib.SequenceMatcher(None, typed, ending).ratio() > 0.88
    if not (name.endswith(ending) and _one_slip(stem := name.removesuffix(ending), prefix)):
        return False
    # A slip in a short word makes another word, as in local_lvm and ghost.
    return any(len(word) > 4 and word not in stem.split("_") for word in prefix.split("_"))


def _one_slip(typed: str, meant: str) -> bool:
    """Tell whether at most one letter was added, dropped or replaced, or two were swapped. A digit is deliberate."""
    while typed and typed[:1] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    while typed and typed[-1:] == meant[-1:]:
        typed, meant = typed[:-1], meant[:-1]
    return not typed.isdigit() and (max(len(typed), len(meant)) <= 1 or (len(typed) == 2 and typed == meant[::-1]))
