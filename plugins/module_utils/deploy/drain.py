"""Take servers out of their pool, and let them finish, before they are stopped."""

import time
from collections.abc import Sequence
from pathlib import Path

from .. import files
from ..layout import Layout
from ..model.host import Host, Pool
from ..model.runnable import Runnable
from ..plan import pooling
from ..render import balancing
from ..service import switchboard_control

# Long enough for every other host to have asked twice.
_NOTICE_SECONDS = 2 * pooling.CHECK_SECONDS + 1
_CONNECTED = ("02", "03")


class Drain:
    def __init__(self, layout: Layout, host: Host) -> None:
        self.layout, self.seconds = layout, (host.pool or Pool("")).drain_seconds
        self.pooled = layout.switchboard_config.with_name(balancing.OTHERS).exists()
        self.begun = False

    def serves(self, service: Runnable) -> bool:
        return self.pooled and any(capability in pooling.CAPABILITIES for capability in service.offers)

    def begin(self, services: Sequence[Runnable]) -> None:
        """Tell the pool that these servers leave, and wait until they are idle. Late requests are still served."""
        if not services:
            return
        self.begun = True
        self._announce([capability for service in services for capability in service.offers])
        sockets = [str(self.layout.port_socket(s.name, offer.port)) for s in services for offer in s.offers.values()]
        deadline, quiet = time.monotonic() + self.seconds, 0
        while quiet < 3 and time.monotonic() < deadline:
            quiet = 0 if _in_use(sockets) else quiet + 1
            time.sleep(0.1)

    def end(self) -> None:
        """Tell the pool that this host is back. The others have to know before the next one leaves."""
        if self.begun:
            self._announce([])

    def _announce(self, capabilities: list[str]) -> None:
        listing = "".join(f"{capability}\n" for capability in capabilities)
        files.write(self.layout.all_grants / pooling.DRAINING, listing.encode(), durable=False)
        if self.layout.switchboard_config.exists():
            switchboard_control.reload(self.layout)
            time.sleep(_NOTICE_SECONDS)


def _in_use(sockets: list[str]) -> bool:
    """Tell whether any has a connection. The kernel's list, unlike HAProxy's, has those of an older worker."""
    rows = (row.split(maxsplit=7) for row in Path("/proc/net/unix").read_text(errors="replace").splitlines())
    return any(row[7:] and row[7] in sockets and row[5] in _CONNECTED for row in rows)
