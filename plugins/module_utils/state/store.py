"""What a host remembers about its services. docs/architecture.md lists the files."""

from __future__ import annotations

import contextlib
import fcntl
import json
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from .. import files
from ..errors import PaddockError, suggestion
from ..layout import Layout
from ..model import envfile, schema
from ..model.description import Service
from ..model.host import Host
from ..model.runnable import Artefacts, Runnable
from . import journal, userfiles

T = TypeVar("T")

FORMAT = 2
DESCRIPTION = "description.json"
ARTEFACTS = "artefacts.json"
RUNNABLE = "runnable.json"
MANAGED = "managed.env"
SECRETS = "secrets.env"
TOKENS = "tokens.env"


class BusyError(PaddockError):
    """Another run holds the lock."""


def find(name: str, services: Sequence[Service]) -> Service:
    """Look a service up by any of the names that people know it by."""
    for service in services:
        if name in (service.name, service.role, service.unit):
            return service
    raise PaddockError(f"This host has no service called {name}. {suggestion(name, (s.name for s in services))}")


class Store:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.format_file = layout.state / "format"
        found = (files.read(self.format_file) or b"").strip()
        if found.isdigit() and int(found) > FORMAT:
            raise PaddockError(f"{layout.state} was written by a newer Paddock. Upgrade the collection and run again.")

    def path(self, name: str, file: str) -> Path:
        return self.layout.service_state(name) / file

    def names(self, file: str) -> list[str]:
        """List the services that have this file."""
        return sorted(path.parent.name for path in self.layout.state.glob(f"services/*/{file}"))

    def descriptions(self, replaced: Container[str] = ()) -> dict[str, Service]:
        """Load the descriptions, those of absent services too. One that is to be `replaced` may be damaged."""
        found = {
            name: self.load(Service, self.path(name, DESCRIPTION), derived=name in replaced)
            for name in self.names(DESCRIPTION)
        }
        return {name: service for name, service in found.items() if service}

    def present(self) -> list[Service]:
        return [service for service in self.descriptions().values() if service.state != "absent"]

    def description(self, name: str) -> Service:
        return find(name, self.present())

    def host(self, *, replaced: bool = False) -> Host:
        return self.load(Host, self.layout.host_settings, derived=replaced) or Host()

    def artefacts(self, name: str) -> Artefacts | None:
        return self.load(Artefacts, self.path(name, ARTEFACTS), derived=True)

    def runnables(self) -> dict[str, Runnable]:
        """Load every installed service, the switchboard included."""
        found = {name: self.load(Runnable, self.path(name, RUNNABLE), derived=True) for name in self.names(RUNNABLE)}
        return {name: runnable for name, runnable in found.items() if runnable}

    def runnable(self, name: str) -> Runnable:
        found = self.load(Runnable, self.path(name, RUNNABLE))
        if found is None:
            raise PaddockError(f"{name} is not installed. Run {self.description(name).command} install.")
        return found

    def environment(self, name: str, file: str, instead: Mapping[Path, bytes] | None = None) -> dict[str, str]:
        path = self.path(name, file)
        raw = (instead or {}).get(path) or files.read(path) or b""
        entries = envfile.parse(envfile.decode(raw, str(path)), str(path))
        return {variable: entry.value for variable, entry in entries.items()}

    def managed_environment(self, name: str) -> dict[str, str]:
        """Return all the variables that Paddock gives a service."""
        return self.environment(name, MANAGED) | self.environment(name, TOKENS) | self.environment(name, SECRETS)

    def full_environment(self, service: Runnable) -> dict[str, str]:
        """Return the managed variables, under those of the user's env file."""
        return self.managed_environment(service.name) | userfiles.read(service, self.layout).environment

    @contextlib.contextmanager
    def lock(self, timeout: float, *, booting: bool = False) -> Iterator[None]:
        """Exclude other runs, and undo any that was cut short. The kernel frees the lock however its holder ends."""
        files.make_folder(self.layout.state)
        deadline = time.monotonic() + timeout
        with (self.layout.state / "lock").open("a") as file:
            while True:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() >= deadline:
                        raise BusyError("Another Paddock run is changing this host. Try again when it ends.") from None
                    time.sleep(0.1)
            journal.recover(self.layout, booting=booting)
            yield

    def load(self, kind: type[T], path: Path, *, derived: bool = False) -> T | None:
        """Load a stored file. If it is damaged and a run can derive it again, it counts as missing."""
        try:
            raw = files.read(path)
            return None if raw is None else schema.load(kind, json.loads(raw), path.name)
        except (ValueError, PaddockError) as error:
            if derived:
                return None
            raise PaddockError(f"{path} is damaged ({error}). Run the playbook again to rewrite it.") from None
