"""Speaks the protocol that an assistant expects of Signal, in the assistant's own sandbox.

It holds no authority: the gate decides. Being here, it can turn the assistant's files into attachments and back.
"""

from __future__ import annotations

import base64
import contextlib
import json
import os
import signal
import socket
import socketserver
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import quote

from . import rpc, serving
from .mailbox import Mailbox
from .rpc import Json, RpcError

_MAX_ATTACHMENT = 100 * 1024 * 1024
_KEPT_ATTACHMENTS = 32
# Clients give up on a silent stream. NanoBot's limit is a minute.
_KEEP_ALIVE_SECONDS = 15


class Courier(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def __init__(self, gate: str, address: tuple[str, int], dialect: str, folder: str) -> None:
        super().__init__(address, _Lines if dialect == "tcp" else _Http)
        self.gate, self.mailbox, self.folder = rpc.Client(gate, self._received), Mailbox(), folder

    def serve(self) -> None:
        threading.Thread(target=self.gate.stay_connected, daemon=True).start()
        self.serve_forever(3600)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        """On the host's own network, other accounts can reach this port."""
        ends = [_as_in_proc(*end) for end in (client_address, request.getsockname())]
        rows = (row.split() for row in Path("/proc/net/tcp").read_text().splitlines()[1:])
        return any(row[1:3] == ends and int(row[7]) == os.getuid() for row in rows)

    def call(self, method: str, params: Json) -> Any:
        for key in params.keys() & {"attachment", "attachments"}:
            params[key] = list(map(_inlined, params[key] if isinstance(params[key], list) else [params[key]]))
        return self.gate.call(method, params)

    def _received(self, message: Json) -> None:
        for attachment in message["envelope"]["dataMessage"].get("attachments", []) if self.folder else ():
            try:
                self._store(attachment["id"])
            except (RpcError, OSError) as error:
                print(f"A Signal attachment could not be fetched: {error}", file=sys.stderr, flush=True)
        self.mailbox.put(message)

    def _store(self, name: str) -> None:
        folder = Path(self.folder)
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-_KEPT_ATTACHMENTS]:
            old.unlink()
        content = base64.b64decode(self.gate.call("getAttachment", {"id": name})["data"])
        (folder / os.path.basename(name)).write_bytes(content)


class _Lines(socketserver.BaseRequestHandler):
    server: Courier

    def handle(self) -> None:
        serving.converse(self.request, self.server.mailbox, self.server.call)


class _Http(BaseHTTPRequestHandler):
    """signal-cli's own HTTP API, and the two routes of the REST wrapper that a polling client uses."""

    server: Courier

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/api/v1/check":
            self._send(200, {})
        elif path == "/api/v1/events":
            self._events()
        elif path.startswith("/v1/receive/"):
            reader = self.server.mailbox.open()
            waiting = list(iter(lambda: self.server.mailbox.take(reader, 0), None))
            self.server.mailbox.close(reader)
            self._send(200, waiting)
        else:
            self._send(404, {"error": "No such route."})

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > rpc.MAX_LINE:
            self._send(413, {"error": f"Give a Content-Length of at most {rpc.MAX_LINE}."})
            return
        request = rpc.parse(self.rfile.read(int(length)))
        if self.path == "/api/v1/rpc":
            self._send(200, {"jsonrpc": "2.0", **rpc.answer(request, self.server.call)})
        elif self.path == "/v2/send" and isinstance(request, dict):
            params = {"recipient": request.get("recipients"), "message": request.get("message")}
            try:
                self._send(201, {"timestamp": str(self.server.call("send", params)["timestamp"])})
            except RpcError as error:
                self._send(400, {"error": str(error)})
        else:
            self._send(404, {"error": "No such route."})

    def log_message(self, *_: Any) -> None:
        """Paths hold phone numbers."""

    def _events(self) -> None:
        mailbox, reader = self.server.mailbox, self.server.mailbox.open()
        self.send_response_only(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        threading.Thread(target=self._await_hang_up, args=(reader,), daemon=True).start()
        while True:
            message = None
            try:
                message = mailbox.take(reader, _KEEP_ALIVE_SECONDS)
                self.wfile.write((f"event:receive\ndata:{json.dumps(message)}\n\n" if message else ":\n\n").encode())
            except OSError:
                if message:
                    mailbox.put(message, again=True)
                return

    def _await_hang_up(self, reader: object) -> None:
        """A write to a client that has gone still succeeds once, and would lose a message."""
        with contextlib.suppress(OSError):
            self.connection.recv(1)
        self.server.mailbox.close(reader)

    def _send(self, status: int, content: Any) -> None:
        body = json.dumps(content).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _inlined(attachment: Any) -> Any:
    if not isinstance(attachment, str) or attachment.startswith("data:"):
        return attachment
    import mimetypes

    path = Path(attachment)
    try:
        if not path.is_file() or path.stat().st_size > _MAX_ATTACHMENT:
            raise RpcError(rpc.INVALID_PARAMS, f"{attachment} is not a file of at most 100 MiB.")
        content = base64.b64encode(path.read_bytes()).decode()
    except OSError as error:
        raise RpcError(rpc.INVALID_PARAMS, f"{attachment}: {error.strerror}.") from None
    kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    return f"data:{kind};filename={quote(os.fsencode(path.name), safe='')};base64,{content}"


def _as_in_proc(address: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(address), sys.byteorder):08X}:{port:04X}"


def main(arguments: list[str]) -> int:
    gate, host, port, dialect, folder = arguments
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Courier(gate, (host, int(port)), dialect, folder).serve()
    return 0
