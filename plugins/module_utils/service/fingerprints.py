"""Tell whether a running service was started with what it would be given now."""

import dataclasses
import json

from .. import files
from ..layout import Layout
from ..model import schema
from ..model.runnable import Runnable
from ..plan.sources import short_hash
from ..render import units
from ..sandbox import launch, session
from ..state import userfiles
from ..system.info import System


def fingerprint(service: Runnable, environment: dict[str, str], layout: Layout, system: System) -> str:
    """Digest all that Paddock gives a service: its settings, its units and the shape of its sandbox."""
    sandbox = launch.build(service, launch.Contents(), layout, system)
    parts = (dataclasses.asdict(service), sorted(environment.items()), units.render(service, layout, system), sandbox)
    return short_hash(json.dumps(parts, default=repr))


def choices_fingerprint(choices: userfiles.Choices) -> str:
    return short_hash(repr((sorted(choices.environment.items()), choices.mounts, choices.config)))


def started_with(name: str, layout: Layout) -> tuple[str, str]:
    """Return both fingerprints, Paddock's and the user's, as they were at the service's last start."""
    managed, _space, chosen = files.read_text(layout.launch(name) / "fingerprints").partition(" ")
    return managed, chosen


def started_code(name: str, layout: Layout) -> str:
    """Return the name of the copy of Paddock's code that the service last started with."""
    return files.read_text(layout.launch(name) / "code")


def lost_folders(name: str, layout: Layout) -> list[str]:
    """List the mounted folders that have been replaced. A sandbox goes on seeing the one that it started with."""
    marks = schema.read(dict[str, str], layout.launch(name) / "folders") or {}
    return [path for path, mark in marks.items() if repr(session.place_mark(path)) != mark]
