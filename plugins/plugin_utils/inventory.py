"""From a host's variables to checked service descriptions."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from ansible import constants
from ansible._internal._datatag._tags import Origin
from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from ..module_utils.errors import PaddockError
from ..module_utils.model import schema
from ..module_utils.model.description import Service, Supply, implied_roles
from ..module_utils.model.inference import AUTO, Budget
from ..module_utils.plan import checks
from ..module_utils.system import account
from . import finishing, roles, rolling, spelling, values

# A variable with one of these endings goes straight into the description, and so never through a template.
_DIRECT = ("state", "profile", "network", "env", "secrets", "extra_args", "private_mounts", "extra_mounts")


class Inventory:
    def __init__(self, task_vars: Mapping[str, Any], templar: Templar, loader: DataLoader) -> None:
        self.task_vars = task_vars
        self.templar = templar
        self.loader = loader
        self.service_role = roles.Role(roles.OWN / "service", loader)
        self._read: dict[Path, dict[str, Any]] = {}

    @functools.cached_property
    def shared(self) -> dict[str, Any]:
        """The paddock_ variables."""
        return self._settings(self.service_role, {})

    @functools.cached_property
    def supply(self) -> Supply:
        return Supply(**{field.name: self.shared[f"paddock_{field.name}"] for field in dataclasses.fields(Supply)})

    def describe(self, listed: object) -> list[Service]:
        chosen = self.choose(listed)
        services = [service for role in chosen.values() for service in self.services_of(role)]
        for role in map(self.find, implied_roles(services, chosen)):
            self.check_spelling([*chosen.values(), role])
            services += [dataclasses.replace(service, implied=True) for service in self.services_of(role)]
        checks.check_services(services)
        return services

    def choose(self, listed: object) -> dict[str, roles.Role]:
        """Find the roles, and check what concerns them all."""
        names = values.convert("paddock_services", listed, {"type": "list"}, self._as_typed)
        chosen = {role.name: role for role in map(self.find, names)}
        self.check_spelling(list(chosen.values()))
        if self.shared["paddock_user"]:
            account.check_name(self.shared["paddock_user"])
        checks.check_supply(self.supply)
        return chosen

    def settings_of(self, role: roles.Role) -> dict[str, Any]:
        if role.path not in self._read:
            self._read[role.path] = self._settings(role, self.shared)
        return self._read[role.path]

    def kind_of(self, listed: object) -> int:
        """Where a host with these services comes in a rolling deployment. A mistake is left for its turn."""
        try:
            found = list(map(self.find, values.convert("paddock_services", listed, {"type": "list"}, self._as_typed)))
        except PaddockError:
            return rolling.USERS
        serving = ["inference" in role.constants[f"__{role.name}_service"] for role in found]
        return rolling.USERS if not any(serving) else rolling.SERVERS if all(serving) else rolling.BOTH

    def find(self, name: str) -> roles.Role:
        folders = [Path(path).parent for path in self.task_vars.get("ansible_parent_role_paths", [])]
        folders += [
            Path(self.loader.get_basedir(), "roles"),
            *map(Path, constants.config.get_config_value("DEFAULT_ROLES_PATH")),
        ]
        return roles.find(name, folders, self.loader)

    def check_spelling(self, known: Sequence[roles.Role]) -> None:
        """Only for the roles in use: an inventory may have postgresql_ variables for somebody else's role."""
        options = {name for role in (self.service_role, *known) for name in role.options} | {"paddock_hardware"}
        # What a playbook has registered is no setting, whatever it is called.
        names = (n for n, value in self.task_vars.items() if not (isinstance(value, dict) and "changed" in value))
        spelling.refuse_unknown(names, {"paddock", *(role.name for role in known)}, options)

    def services_of(self, role: roles.Role) -> list[Service]:
        """The role's service and, if it has one, a companion that shares its program, state and confinement."""
        own = self.settings_of(role)
        by_ending = {name.removeprefix(f"{role.name}_"): value for name, value in own.items()}
        scope = {**self.task_vars, **self.shared, **own, "role_path": str(role.path), "__own": by_ending}
        constants = self.service_role.constants | role.constants
        scope |= constants
        where = f"The description of {role.name}"
        found: list[Service] = []
        for kind, endings in (("service", _DIRECT), ("companion", ("state", "profile", "network"))):
            if f"__{role.name}_{kind}" not in scope:
                continue
            rendered = self._render_once(f"__{role.name}_{kind}", constants, scope, where)
            given = {ending: by_ending[ending] for ending in endings if ending in by_ending}
            if "network" in rendered:  # A role that fixes it knows better than its main service's setting.
                given.pop("network", None)
            for refusal in rendered.pop("refusals", []):
                if refusal["when"] and given.get("state") != "absent":
                    raise PaddockError(refusal["message"])
            service = schema.load(Service, {"role": role.name, **rendered}, where)
            if service.state == "absent":
                given.pop("state", None)
            service = dataclasses.replace(service, supply=self.supply, budget=self._budget(), **given)
            service.part_of = found[0].name if found else ""
            found.append(finishing.finished(service, by_ending, self.shared))
        return found

    def _render_once(self, name: str, waiting: dict[str, Any], scope: dict[str, Any], where: str) -> Any:
        """Ansible would render a variable again at every mention. Put the result in its place instead."""
        for mentioned in re.findall(r"\b__\w+", str(waiting.pop(name, ""))):
            if mentioned in waiting:
                self._render_once(mentioned, waiting, scope, where)
        scope[name] = values.plain(self._resolve(name, scope, where), where)
        return scope[name]

    def _budget(self) -> Budget:
        reserve, cards = self.shared["paddock_reserve_mb"], self.shared["paddock_gpu_memory_mb"]
        return Budget(-1 if reserve == AUTO else reserve, self.shared["paddock_gpu_reserve_mb"], cards)

    def _settings(self, role: roles.Role, shared: Mapping[str, Any]) -> dict[str, Any]:
        scope = {**role.defaults, **self.task_vars, **shared}
        found = {}
        for name, option in role.options.items():
            if name.startswith("service_"):  # The shared role's own arguments are not settings.
                continue
            value = self._resolve(name, scope, name, secret=bool(option.get("no_log")))
            found[name] = values.convert(name, value, option, self._as_typed)
        return found

    def _resolve(self, name: str, scope: dict[str, Any], where: str, *, secret: bool = False) -> Any:
        if name not in scope:
            raise PaddockError(f"{where} has no default. Set it.")
        # This also refuses a bomb of YAML aliases before it is expanded.
        if values.is_literal(scope[name], where):
            return scope[name]
        try:
            return self.templar.copy_with_new_env(available_variables=scope).template(scope[name])
        except AnsibleUndefinedVariable as error:
            # The name that Ansible gives could be a piece of the secret itself.
            cause = "" if secret else f" ({error.message})"
            raise PaddockError(
                f"{where} cannot be evaluated: it uses a variable that is not defined{cause}. Define that, or "
                "pass the file that has it. If it holds {{ as plain text, mark that value !unsafe."
            ) from None
        except AnsibleError as error:
            cause = "" if secret else f" ({error.message})"
            raise PaddockError(
                f"{where} cannot be evaluated{cause}. If it holds {{{{ or {{% as plain text, mark that value !unsafe. "
                "If it is encrypted, give the vault password."
            ) from None

    def _as_typed(self, value: object) -> str | None:
        """Ansible tags each value with the place that it was read from."""
        origin = Origin.get_tag(value)
        if isinstance(value, str) or not (origin and origin.path and origin.line_num and origin.col_num):
            return ""
        try:
            line = self.loader.get_text_file_contents(origin.path).lstrip("\ufeff").splitlines()[origin.line_num - 1]
            typed = line[origin.col_num - 1 :]
            match = re.match(r"""(?:[&!]\S+\s+)*(["']?)([\w.:+-]+)\1""", typed)
            if match and yaml.safe_load(match[2]) == value:
                return "".join(match[2])
        except (AnsibleError, IndexError, ValueError, yaml.YAMLError):
            return ""
        # Under this mark, Ansible takes even quoted text for a number.
        return None if re.match(r"(?:&\S+\s+)?!unsafe", typed) else ""
