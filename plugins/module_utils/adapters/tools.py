"""The tools bridge. Its MCP server is large and seldom used, so that runs in a child, which ends when it is idle.

While the child lives it takes every connection, so a health check still finds a server that hangs.
"""

from __future__ import annotations

import os
import socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_HEALTH = b"GET /health "
_HEALTHY = (
    b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 15\r\nConnection: close\r\n\r\n"
    b'{"status":"ok"}'
)


def main(arguments: list[str]) -> int:
    path, shared, *granted = arguments

    def serve(listener: socket.socket) -> None:
        from . import mcp_server

        mcp_server.serve(listener, shared, dict(entry.split("=") for entry in granted))

    return on_demand(path, serve)


def on_demand(path: str, serve: Callable[[socket.socket], None]) -> int:
    """Run `serve` in a child whenever a caller needs it, until it fails. It runs once unasked, to show that it can."""
    listener, caller = socket.create_server(path, family=socket.AF_UNIX, backlog=socket.SOMAXCONN), None
    while child := os.fork():
        if caller:
            caller.close()
        if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            return code if code > 0 else 128 - code
        listener.setblocking(True)  # The child's event loop has changed that for both.
        caller = _await_caller(listener)
    if caller:
        _forward(caller, path)
    serve(listener)
    return 0


def _await_caller(listener: socket.socket) -> socket.socket:
    """Answer health checks, and return the first connection that wants more, unread."""
    while True:
        connection = listener.accept()[0]
        connection.settimeout(1)
        try:
            if (start := connection.recv(65536, socket.MSG_PEEK)).startswith(_HEALTH):
                connection.recv(len(start))
                connection.sendall(_HEALTHY)
            elif start:
                return connection
        except TimeoutError:
            return connection
        except OSError:
            pass
        connection.close()


def _forward(caller: socket.socket, path: str) -> None:
    """Relay an accepted connection back to the socket, since a server takes only those that it accepts itself."""
    import threading

    from . import streams

    def carry() -> None:
        with caller, socket.socket(socket.AF_UNIX) as onward:
            onward.connect(path)
            streams.join(caller, onward)

    caller.settimeout(None)
    threading.Thread(target=carry, daemon=True).start()
