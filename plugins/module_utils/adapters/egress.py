"""Squid's supervisor: keeps it in step with the policy and the host's addresses, and tunnels the APIs through it."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import resource
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from ..model.egress_control import CONTROL, REVISION_STATUS
from ..system.addresses import own_networks
from . import streams

_CONFIG = "/tmp/squid.conf"
_ADDRESS_CHANGES = 0x10 | 0x100
_PATIENCE = 20


class Supervisor:
    def __init__(self, program: str, path: str) -> None:
        self.path, self.lock = path, threading.Lock()
        self.written: tuple[str, list[str]] | None = None
        self._write()
        # Squid opens its logs by name, which works for a pipe and not for the journal's socket.
        self.squid = subprocess.Popen([program, "-N", "-f", _CONFIG], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def refresh(self) -> str:
        """Bring Squid up to date, and return the digest of the policy in force. Otherwise end, which fails closed."""
        with self.lock:
            self._await_revision()
            if self._write():
                self.squid.send_signal(signal.SIGHUP)
                self._await_revision()
            return self.digest

    def report(self, connection: socket.socket) -> None:
        connection.recv(64)
        connection.sendall(self.refresh().encode())

    def tunnel(self, name: str, client: socket.socket) -> None:
        """Carry a connection to an API through Squid. HAProxy speaks TLS in it, but cannot ask for a tunnel."""
        host, port, ticket = self.tunnels[name]
        place = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        with socket.create_connection(self.proxy) as proxy:
            if _request(proxy, f"CONNECT {place}", place, ticket) == 200:
                streams.join(client, proxy)

    def _write(self) -> bool:
        with open(self.path, encoding="utf-8") as file:
            text, networks = file.read(), list(map(str, own_networks()))
        if (text, networks) == self.written:
            return False
        writer = [sys.executable, "-I", "-S", "-X", "utf8", sys.argv[0], "adapters.squid_config", _CONFIG, *networks]
        done = subprocess.run(writer, input=text, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            _give_up("Squid's config could not be written.")
        policy, self.written = json.loads(text), (text, networks)
        self.digest, self.revision = done.stdout.split()
        self.proxy = (policy["address"], policy["port"])
        self.tunnels = {r["socket"]: (r["host"], r["port"], r["ticket"]) for r in policy["rules"] if r["socket"]}
        return True

    def _await_revision(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(self.proxy, 5) as proxy:
                status = _request(proxy, "GET http://revision.invalid/", "revision.invalid", self.revision)
                if status == REVISION_STATUS:
                    return
            time.sleep(0.05)
        _give_up("Squid did not take up its policy.")


def main(arguments: list[str]) -> int:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # Each connection to an API takes two.
    changes = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
    changes.bind((0, _ADDRESS_CHANGES))
    supervisor = Supervisor(arguments[0], arguments[1])
    _in_thread(_serve, CONTROL, supervisor.report)
    for name in supervisor.tunnels:
        _in_thread(_serve, name, functools.partial(supervisor.tunnel, name))
    _in_thread(_follow, changes, supervisor)
    for line in supervisor.squid.stdout or ():
        os.write(1, line)
    return supervisor.squid.wait() or 1


def _give_up(why: str) -> None:
    sys.stderr.write(f"{why}\n")
    os._exit(1)


def _follow(changes: socket.socket, supervisor: Supervisor) -> None:
    """Refresh the policy whenever the host's addresses change, as a laptop's do with every network."""
    while True:
        select.select([changes], [], [])
        with contextlib.suppress(OSError):
            while changes.recv(65536, socket.MSG_DONTWAIT):
                continue
        supervisor.refresh()


def _serve(name: str, handle: Callable[[socket.socket], None]) -> None:
    def one(connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError):
            handle(connection)

    with socket.create_server(f"/tmp/{name}.sock", family=socket.AF_UNIX, backlog=socket.SOMAXCONN) as listener:
        while True:
            _in_thread(one, listener.accept()[0])


def _request(proxy: socket.socket, start: str, host: str, ticket: str) -> int:
    """Send the proxy a request and return the status. Only the head is read, since a tunnel's bytes may follow."""
    proxy.sendall(f"{start} HTTP/1.1\r\nHost: {host}\r\nProxy-Authorization: {ticket}\r\n\r\n".encode())
    head = b""
    while not head.endswith(b"\r\n\r\n") and (byte := proxy.recv(1)):
        head += byte
    return int(head[9:12]) if head[9:12].isdigit() else 0


def _in_thread(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
