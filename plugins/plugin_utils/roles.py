"""Find service roles, and read their files."""

from __future__ import annotations

import functools
import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible.module_utils.common.yaml import yaml_load
from ansible.parsing.dataloader import DataLoader

from ..module_utils.errors import PaddockError, suggestion

OWN = Path(__file__).resolve().parents[2] / "roles"
_NOT_SERVICES = ("host", "service")


@dataclass
class Role:
    path: Path
    loader: DataLoader

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_own(self) -> bool:
        return self.path.parent == OWN and self.path.is_dir()

    @functools.cached_property
    def options(self) -> dict[str, dict[str, Any]]:
        file = "meta/argument_specs.yml"
        # Ansible's own loader takes five times as long, to note where each value stands.
        whole = yaml_load((self.path / file).read_bytes()) if self.is_own else self._read(file)
        specs = whole.get("argument_specs", {})
        return dict(specs.get("main", {}).get("options", {}))

    @property
    def defaults(self) -> dict[str, Any]:
        return self._read("defaults/main.yml")

    @property
    def constants(self) -> dict[str, Any]:
        return self._read("vars/main.yml")

    def _read(self, file: str) -> dict[str, Any]:
        path = self.path / file
        # Without unsafe, Ansible would copy the whole file at every read. Nothing here changes it.
        found = self.loader.load_from_file(str(path), unsafe=True, trusted_as_template=True) if path.is_file() else {}
        return dict(found or {})


def own_names() -> list[str]:
    return sorted(path.name for path in OWN.iterdir() if path.name not in _NOT_SERVICES)


def find(name: str, folders: Sequence[Path], loader: DataLoader) -> Role:
    """Look in the named collection or, for a plain name, in this one and then beside the playbook."""
    candidates = []
    if match := re.fullmatch(r"(\w+\.\w+)\.(\w+)", name):
        try:
            collection = importlib.import_module(f"ansible_collections.{match[1]}")
        except ImportError:
            raise PaddockError(f"paddock_services: the collection {match[1]} is missing. Install it.") from None
        candidates = [Path(next(iter(collection.__path__))).resolve() / "roles" / match[2]]
    elif re.fullmatch(r"\w+", name):
        candidates = [folder / name for folder in (OWN, *folders)]
    for path in candidates:
        role = Role(path, loader)
        if (role.is_own and role.name in own_names()) or f"__{role.name}_service" in role.constants:
            return role
    raise PaddockError(f"paddock_services: {name} is not a service. {suggestion(name.lower(), own_names())}")
