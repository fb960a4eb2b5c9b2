"""Serve one client that speaks line JSON-RPC: answer its requests, and push its messages."""

from __future__ import annotations

import socket
import socketserver
import threading
from collections.abc import Callable

from .mailbox import Mailbox
from .rpc import Json, Line, answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def converse(connection: socket.socket, mailbox: Mailbox, handle: Callable[[str, Json], Any]) -> None:
    line, reader = Line(connection), mailbox.open()
    threading.Thread(target=_push, args=(line, mailbox, reader), daemon=True).start()
    try:
        for request in line:
            line.send(answer(request, handle))
    except OSError:
        return
    finally:
        mailbox.close(reader)


def _push(line: Line, mailbox: Mailbox, reader: object) -> None:
    while True:
        message = None
        try:
            message = mailbox.take(reader)
            line.send({"method": "receive", "params": message})
        except OSError:
            if message:
                mailbox.put(message, again=True)
            return


class Server(socketserver.ThreadingTCPServer):
    """What a handler needs of its server, whichever protocol it speaks."""

    daemon_threads = allow_reuse_address = True
    mailbox: Mailbox

    def call(self, method: str, params: Json) -> Any:
        raise NotImplementedError
