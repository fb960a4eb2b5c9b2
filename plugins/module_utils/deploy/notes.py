"""What a run has to tell the user about services that it leaves as they are."""

from __future__ import annotations

from collections.abc import Iterator

from ..layout import Layout
from ..model.description import Service
from ..model.runnable import Runnable
from ..plan import egress
from ..service import fingerprints
from ..state import userfiles


def unlisted(service: Service) -> str:
    return (
        f"{service.role} is on this host but not in paddock_services, and is kept as it is. "
        f"To remove it, list it with {service.role}_state: absent."
    )


def on_settings(
    service: Service, runnable: Runnable, choices: userfiles.Choices, layout: Layout, *, left_running: bool
) -> Iterator[str]:
    yield from egress.notes(service)
    if names := userfiles.shadowed(service, choices):
        where = " and ".join(map(str, userfiles.paths(runnable, layout)))
        yield f"Your settings in {where} shadow these inventory values: {', '.join(names)}."
    if left_running and fingerprints.started_with(service.name, layout)[1] != fingerprints.choices_fingerprint(choices):
        yield f"Your edits to the settings of {service.name} are not in force yet. Run {service.command} restart."
