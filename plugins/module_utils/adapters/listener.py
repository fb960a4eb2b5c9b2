"""Take the connections of an adapter that runs on demand, and end when there are none.

Process 1 holds the socket meanwhile, so an idle adapter takes no memory. Most starts are for a health check alone,
which is why this module answers those itself, and loads the adapter only for other requests.
"""

from __future__ import annotations

import select
import signal
import socket
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Serve = Callable[[socket.socket], object]

# In place of a socket's path: process 1 has started this for a connection, with the listener as descriptor 3.
HANDED_OVER = "-"
HEALTHY = b'{"status":"ok"}'
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"


class Listener:
    def __init__(self, is_up: Callable[[], bool], load: Callable[[], Serve], linger: float = 5) -> None:
        """`load` is called once, and returns what serves a connection. That then stays for `linger` idle seconds."""
        self.is_up, self.load, self.linger = is_up, load, linger
        self.loading = threading.Lock()
        self.adapter: Serve | None = None
        self.until = 0.0

    def run(self, path: str) -> int:
        """Serve until idle or, at a path of its own as descriptions of earlier releases give one, for ever."""
        if resident := path != HANDED_OVER:
            listener = socket.create_server(path, family=socket.AF_UNIX, backlog=socket.SOMAXCONN)
        else:
            listener = socket.socket(fileno=3)
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # An engine that is finishing still needs its callers.
        while True:
            if select.select([listener], [], [], None if resident else max(0.1, self.until - time.monotonic()))[0]:
                threading.Thread(target=self._serve, args=(listener.accept()[0],)).start()
            elif threading.active_count() == 1 and time.monotonic() > self.until:
                return 0

    def _serve(self, connection: socket.socket) -> None:
        with connection:
            connection.settimeout(3600)
            try:
                start = connection.recv(65536, socket.MSG_PEEK)
                checking = start.startswith(b"GET /health ") and start.endswith(b"\r\n\r\n")
                if checking and self.is_up():
                    connection.recv(len(start))
                    connection.sendall(_HEAD % len(HEALTHY) + HEALTHY)
                elif start:
                    with self.loading:
                        self.adapter = adapter = self.adapter or self.load()
                    self.until = time.monotonic() + self.linger
                    adapter(connection)
                    self.until = time.monotonic() + self.linger
            except OSError:  # The caller has gone.
                return


def answers(port: int, health: str) -> bool:
    """Ask an engine for its health, with no HTTP library."""
    try:
        with socket.socket() as engine:
            engine.settimeout(5)
            engine.connect(("127.0.0.1", port))
            engine.sendall(f"GET {health} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: close\r\n\r\n".encode())
            with engine.makefile("rb") as reply:
                return reply.read()[9:12] == b"200"
    except OSError:
        return False
