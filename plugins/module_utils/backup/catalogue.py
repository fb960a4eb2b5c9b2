"""Which of the repository's snapshots are backups, whole or partial, and which of them are kept."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..state.backup_record import Record
from .restic import Repository

# Released repositories have the first two.
WHOLE, FIRST_PASS, PARTIAL = "paddock", "paddock-warm-up", "paddock-partial"
_LACKS = "lacks:"


@dataclass(frozen=True)
class Saved:
    id: str
    host: str
    time: str
    # The tag of the pass that made it.
    run: str
    # The services and shared folders that it has only in part, or not at all.
    lacks: list[str]

    @property
    def short_id(self) -> str:
        return self.id[:8]


def tags(lacks: Iterable[str]) -> list[str]:
    marks = [f"{_LACKS}{name}" for name in sorted(lacks)]
    return [PARTIAL, *marks] if marks else [WHOLE]


def backups(repository: Repository, record: Record) -> list[Saved]:
    """List the backups of every host, the oldest first."""
    return [
        Saved(
            found["id"],
            found["hostname"],
            found["time"],
            next((tag for tag in found["tags"] if tag.startswith("run:")), ""),
            [tag.removeprefix(_LACKS) for tag in found["tags"] if tag.startswith(_LACKS)],
        )
        for found in repository.snapshots()
        if _has(found, (WHOLE, PARTIAL)) and not _has(found, record.unconfirmed)
    ]


def forget_old(repository: Repository, record: Record) -> None:
    """Drop this host's first passes, the last passes that did not end well, and what paddock_backup_keep leaves out.

    That is applied to each kind by itself, so that no partial backup takes the place of a whole one.
    """
    own = [found for found in repository.snapshots() if found["hostname"] == repository.label]
    if spare := [found["id"] for found in own if _has(found, (FIRST_PASS, *record.unconfirmed))]:
        repository.write("forget", *spare)
    record.unconfirmed.clear()
    if policy := [f"--keep-{period}={count}" for period, count in repository.settings.keep.items()]:
        for kind in (kind for kind in (PARTIAL, WHOLE) if any(_has(found, [kind]) for found in own)):
            repository.write(
                "forget", f"--host={repository.label}", f"--tag={kind}", "--keep-within=24h", *policy, "--prune"
            )


def _has(snapshot: dict[str, Any], wanted: Iterable[str]) -> bool:
    return not set(wanted).isdisjoint(snapshot.get("tags") or ())
