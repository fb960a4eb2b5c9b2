"""What a run is asked to do."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..model.description import Service
from ..model.host import Host
from ..model.runnable import Artefacts

EVERYTHING = "all"


@dataclass
class Request:
    services: list[Service] = field(default_factory=list)
    host: Host | None = None
    # Stored services to make absent, and those whose data is to be deleted as well.
    remove: list[str] = field(default_factory=list)
    purge: list[str] = field(default_factory=list)
    # The services are the host's whole list, so any others are worth a word, and `host` is all of its settings.
    complete: bool = False
    # The `paddock_` variables that the user has set. None from a caller that does not say.
    mentioned: list[str] | None = None
    check: bool = False
    start: bool = True
    new_config: bool = False
    # Make the choices of the memory plan and of the pool again.
    replan: bool = False
    lock_timeout: float = 60
    # The address at which the controller fetches for a host with no route out.
    relay: str = ""
    # For going back. The services that are to have exactly these programs and models, and the choice that they bring.
    artefacts: dict[str, Artefacts] = field(default_factory=dict)
    # Folders with what is to take their place, and the reason, with which the names of the present ones end.
    incoming: dict[Path, Path] = field(default_factory=dict)
    reason: str = ""
    # Tokens and files of the user's, with their new content.
    restored: dict[Path, bytes] = field(default_factory=dict)
