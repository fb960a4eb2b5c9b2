"""Find the state files that cannot be read."""

import functools
from collections.abc import Callable, Iterator

from .. import files
from ..adapters.router.ledger import Ledger
from ..errors import DamagedError
from ..install import downloader
from ..model import schema
from ..model.routing_table import Caller
from ..model.runnable import Artefacts
from ..plan import egress
from ..render import switchboard
from ..system import certificates
from . import backup_record, history, journal, store


def find(stored: store.Store) -> Iterator[DamagedError]:
    for read in _readers(stored):
        try:
            read()
        except DamagedError as error:
            yield error
    config = stored.layout.switchboard_config
    if config.exists() and not switchboard.is_whole(files.read_text(config)):
        yield DamagedError(config, store.DEPLOY_AGAIN)


def _readers(stored: store.Store) -> Iterator[Callable[[], object]]:
    layout, call = stored.layout, functools.partial
    yield stored.host
    yield call(journal.read, layout)
    yield call(downloader.recorded_digests, layout)
    yield call(certificates.read_authority, layout.authority)
    yield call(schema.read, egress.Policy, layout.egress_policy, store.DEPLOY_AGAIN)
    yield call(schema.read, dict[str, Caller], layout.routing_table, store.DEPLOY_AGAIN)
    ledger = Ledger(layout.usage)
    yield from (call(ledger.days, holder) for holder in ledger.holders())
    record = backup_record.path(stored.host(replaced=True).backup, layout)
    yield call(schema.read, backup_record.Record, record, "Run paddock backup.")
    described = set(stored.names(store.DESCRIPTION))
    yield from (call(stored.descriptions, replaced=described - {name}) for name in sorted(described))
    yield from (call(stored.runnable, name) for name in stored.names(store.RUNNABLE))
    for name in stored.names(store.ARTEFACTS):
        yield call(schema.read, Artefacts, stored.path(name, store.ARTEFACTS), store.DEPLOY_AGAIN)
    for file in (store.MANAGED, store.SECRETS, store.TOKENS):
        yield from (call(stored.environment, name, file) for name in stored.names(file))
    for path in sorted(layout.state.glob("services/*/release-*.json")):
        yield call(schema.read, history.Release, path, "Delete it. That release cannot be rolled back to.")
