"""Read each role's meta/settings.yml, and lay it over the groups of options in the service role's common.yml."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

COMMON = "roles/service/meta/common.yml"
_KEYS = ("description", "type", "elements", "choices", "no_log", "default")


class SourceError(Exception):
    """A mistake in a role's meta/settings.yml."""


@dataclass
class Role:
    name: str
    summary: str
    # Its page, under docs/.
    page: str
    # The play's `roles` and `vars`.
    example: dict[str, Any]
    # By their full names.
    options: dict[str, dict[str, Any]]
    description: str = "List it in paddock_services, or use it alone."
    groups: list[str] = field(default_factory=list)
    # What the argument spec has beside the generated entry points, or over them.
    entry_points: dict[str, Any] = field(default_factory=dict)

    @property
    def is_service(self) -> bool:
        return "service" in self.groups


def read(root: Path) -> list[Role]:
    """Return every role, the shared one first."""
    common = _load(root / COMMON)
    folders = sorted((root / "roles").iterdir(), key=lambda folder: (folder.name != "service", folder.name))
    return [_role(folder, common) for folder in folders]


def _role(folder: Path, common: dict[str, Any]) -> Role:
    path = folder / "meta/settings.yml"
    given = _load(path)
    prefix = given.pop("prefix", folder.name)
    merged: dict[str, dict[str, Any]] = {}
    for group in given.get("groups", []):
        if group not in common:
            raise SourceError(f"{path}: there is no group {group}. Choose from: {', '.join(common)}.")
        for ending, option in common[group].items():
            merged[ending] = merged.get(ending, {}) | option
            merged[ending]["description"] = merged[ending].get("description", "").replace("ROLE", folder.name)
    for ending, option in given.pop("options", {}).items():
        if option is None:
            merged.pop(ending, None)
        else:
            merged[ending] = merged.get(ending, {}) | option
    options = {}
    for ending, option in merged.items():
        if not (option.get("description") and {"type", "default"} <= option.keys() <= set(_KEYS)):
            raise SourceError(f"{path}: {ending} needs a description, a type and a default, and keys from {_KEYS}.")
        options[f"{prefix}_{ending}"] = {key: option[key] for key in _KEYS if key in option}
    try:
        return Role(folder.name, options=options, **given)
    except TypeError as error:
        raise SourceError(f"{path}: {error}. See docs/adding-a-service.md.") from None


def _load(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise SourceError(f"{path} is missing. See docs/adding-a-service.md.")
    return dict(yaml.load(path.read_text(), yaml.CSafeLoader))
