"""Note in the record how a backup or a check goes."""

import contextlib
import time
from collections.abc import Iterator

from ..errors import PaddockError, explain
from ..state import backup_record
from ..state.backup_record import Outcome, Record
from .restic import Repository


@contextlib.contextmanager
def recorded(outcome: Outcome, record: Record, repository: Repository) -> Iterator[list[str]]:
    """Yield a list of problems to add to. The attempt has succeeded if the block ends with that empty."""
    problems: list[str] = []
    outcome.under_way = True
    save(record, repository)
    try:
        yield problems
    except (PaddockError, OSError) as error:
        outcome.under_way, outcome.problem = False, explain(error)
        with contextlib.suppress(OSError):
            save(record, repository)
        raise
    outcome.under_way, outcome.problem = False, "\n".join(problems)
    outcome.succeeded = outcome.succeeded if problems else int(time.time())
    save(record, repository)


def save(record: Record, repository: Repository) -> None:
    backup_record.save(record, repository.settings, repository.layout)
