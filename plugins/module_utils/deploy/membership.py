"""This host as a member of its pool: its address, its certificates, and what it tells the others."""

from __future__ import annotations

import contextlib
import dataclasses
import ipaddress
import shutil
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import files
from ..errors import PaddockError
from ..layout import Layout
from ..model.description import Service, Virtual
from ..model.host import Host, Member, Pool
from ..plan import hostwide, pooling
from ..plan.sources import short_hash
from ..render import balancing, switchboard
from ..service import ports
from ..state.store import DESCRIPTION, Store
from ..system import addresses, certificates


class Membership:
    def __init__(self, host: Host, services: Sequence[Service], virtual: Sequence[Virtual], layout: Layout) -> None:
        self.host, self.virtual, self.layout = host, virtual, layout
        self.serves_metrics = bool(host.pool) or any(pooling.METRICS in service.offers for service in virtual)
        self.own: Member | None = None
        self.authority = b""
        self.pems: dict[str, bytes] = {}
        if host.pool:
            self.authority = certificates.read_authority(layout.authority)
            if shutil.which("openssl"):  # A check on a fresh host goes without.
                self.authority = self.authority or certificates.new_authority()
                self.pems = self._pems(host.pool)
            self.own = _member(host.pool, services, self.authority)
        trust = short_hash(*(name + pem.decode() for name, pem in sorted(self.pems.items()) if name != balancing.OWN))
        self.pool_view = pooling.PoolView(host, self.own, trust)

    def files(self, *, running: bool) -> dict[Path, bytes | None]:
        """Map each certificate's path to its content. The authority stays, so a host can rejoin its pool as itself."""
        folder = self.layout.switchboard_config.parent
        found: dict[Path, bytes | None] = dict.fromkeys(folder.glob("[!.]*.pem"))
        if running and self.pems:
            found |= {folder / name: pem for name, pem in self.pems.items()} | {self.layout.authority: self.authority}
        return found

    def refuse_taken_port(self) -> None:
        config = files.read_text(self.layout.switchboard_config)
        port = self.own.port if self.own else 0
        ours = {number for address, number in switchboard.bound_in(config) if address != "127.0.0.1"}
        if port not in ours and port in ports.listening(anywhere=True):
            raise PaddockError(f"paddock_pool_port is {port}, where another program already listens. Choose another.")

    def _pems(self, pool: Pool) -> dict[str, bytes]:
        own = self.layout.switchboard_config.with_name(balancing.OWN)
        lasts = certificates.is_valid(own, self.layout.authority)
        found = {balancing.authority_file(name): m.authority.encode() for name, m in pool.known.items() if m.authority}
        found |= {balancing.OTHERS: b"".join(found.values())} if found else {}
        return found | {balancing.OWN: own.read_bytes() if lasts else certificates.new_certificate(self.authority)}


def join(host: Host, layout: Layout, *, check: bool) -> dict[str, Any]:
    """Give the host an authority if it has none, and tell what it serves before it is deployed."""
    hostwide.check(host, partial=True)
    if host.pool is None:
        raise PaddockError("This host is in no pool. Set paddock_pool.")
    stored, new = Store(layout), not layout.authority.exists()
    if new and not check:
        with stored.lock(60):
            files.write(layout.authority, files.read(layout.authority) or certificates.new_authority())
    # A damaged description is rewritten later in the run.
    services = [s for s in stored.descriptions(replaced=stored.names(DESCRIPTION)).values() if s.state != "absent"]
    member = _member(host.pool, services, certificates.read_authority(layout.authority))
    return {"changed": new, "member": dataclasses.asdict(member)}


def _member(pool: Pool, services: Sequence[Service], authority: bytes) -> Member:
    for port in (port for service in services for port in service.ports.values() if port.number == pool.port):
        raise PaddockError(f"{port.variable} and paddock_pool_port are both {pool.port}. Set one to a free port.")
    number = pool.port if any(service.installed for service in services) else 0
    return Member(
        pool.address or _address(pool.known_as), number, certificates.public(authority), pooling.served(services)
    )


def _address(known_as: str) -> str:
    """Find this host's address: the one that the controller uses, else its default route's, else its only one."""
    found: list[tuple[Any, ...]] = []
    with contextlib.suppress(OSError, UnicodeError):
        found = sorted(socket.getaddrinfo(known_as, 9, type=socket.SOCK_DGRAM))
    for family, kind, _protocol, _name, (address, *_rest) in found:
        if not (ipaddress.ip_address(address).is_loopback or ipaddress.ip_address(address).is_link_local):
            with contextlib.suppress(OSError), socket.socket(family, kind) as probe:
                probe.bind((address, 0))
                return str(address)
    # Connecting a datagram socket sends nothing, and this address is one for documentation.
    with contextlib.suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))
        return str(probe.getsockname()[0])
    own = [str(n.network_address) for n in addresses.own_networks() if n.version == 4 and not n.is_loopback]
    if len(own) != 1:
        raise PaddockError("Paddock cannot tell at which address the others reach this host. Set paddock_pool_address.")
    return own[0]
