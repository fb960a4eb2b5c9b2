"""Find service roles, and read their files."""

import functools
import importlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible.module_utils.common.yaml import yaml_load
from ansible.parsing.dataloader import DataLoader

from ..module_utils.errors import PaddockError, suggestion

OWN = Path(__file__).resolve().parents[2] / "roles"
Option = dict[str, Any]


@dataclass
class Role:
    path: Path
    loader: DataLoader

    def __post_init__(self) -> None:
        self.name = self.path.name
        self.is_own = self.path.parent == OWN and self.path.is_dir()
        self.prefix = "paddock" if self.path == OWN / "service" else self.name

    @functools.cached_property
    def options(self) -> dict[str, Option]:
        """Return the options of the `settings` entry point, which Ansible leaves to Paddock, or else of `main`."""
        whole = _own_specs(self.path) if self.is_own else self._read("meta", "argument_specs") or self._read("meta")
        specs = whole.get("argument_specs") or {}
        return dict(specs.get("settings", specs.get("main", {})).get("options") or {})

    @property
    def customisable(self) -> bool:
        """Whether endings such as `_channels` are Paddock's. An outside role may have had such options of its own."""
        return self.is_own or "support" in self.description

    @property
    def description(self) -> dict[str, Any]:
        """Return what it says of its service, not rendered."""
        return dict(self.constants.get(f"__{self.path.name}_service", {}))

    @property
    def defaults(self) -> dict[str, Any]:
        stated = {name: option["default"] for name, option in self.options.items() if "default" in option}
        return stated if self.is_own else stated | self._read("defaults")

    @property
    def constants(self) -> dict[str, Any]:
        return self._read("vars")

    @property
    def variables(self) -> list[str]:
        """Return every name that the role declares. One from outside may use some that its spec leaves out."""
        names = [name for key, option in self.options.items() for name in (key, *option.get("aliases", ()))]
        return names if self.is_own else [*names, *self.defaults, *self.constants]

    def scope(self, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Return what its settings are read from, given a host's variables."""
        return {**self.defaults, **variables}

    def for_templates(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Return its settings as its own files name them."""
        return dict(settings)

    def adapt(self, rendered: dict[str, Any]) -> dict[str, Any]:
        """Finish a rendered description. Only an instance has anything to change."""
        return rendered

    def _read(self, folder: str, name: str = "main") -> dict[str, Any]:
        found: dict[str, Any] = {}
        for file in self.loader.find_vars_files(str(self.path / folder), name):
            # Without unsafe, Ansible would copy the whole file at every read. Nothing here changes it.
            found |= self.loader.load_from_file(file, unsafe=True, trusted_as_template=True) or {}
        return found


@functools.cache
def _own_specs(role: Path) -> Any:
    """Read the specs of a role of this collection. Ansible's loader takes five times as long, to note every place."""
    return yaml_load((role / "meta/argument_specs.yml").read_bytes())


def own_names() -> list[str]:
    return sorted(path.name for path in OWN.iterdir() if path.name not in ("host", "service"))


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
    for role in (Role(path, loader) for path in candidates):
        if (role.is_own and role.name in own_names()) or f"__{role.name}_service" in role.constants:
            return role
    raise PaddockError(f"paddock_services: {name} is not a service. {suggestion(name.lower(), own_names())}")
