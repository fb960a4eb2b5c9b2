"""The translator's HTTP: signal-cli's own API, and the two routes of the REST wrapper that a polling client uses."""

from __future__ import annotations

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler

from . import rpc, serving
from .rpc import RpcError

# Clients give up on a silent stream. NanoBot's limit is a minute.
_KEEP_ALIVE_SECONDS = 15


class Handler(BaseHTTPRequestHandler):
    server: serving.Server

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

    def log_message(self, *_arguments: object) -> None:
        """Log nothing, since paths hold phone numbers."""

    def _events(self) -> None:
        mailbox, reader = self.server.mailbox, self.server.mailbox.open()
        self.send_response_only(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        threading.Thread(target=self._await_hang_up, args=(reader,), daemon=True).start()
        mailbox.deliver(reader, self._send_event, _KEEP_ALIVE_SECONDS)

    def _send_event(self, message: rpc.Json | None) -> None:
        self.wfile.write((f"event:receive\ndata:{json.dumps(message)}\n\n" if message else ":\n\n").encode())

    def _await_hang_up(self, reader: object) -> None:
        """Close the reader when the client goes. A write to it would still succeed once, and lose a message."""
        with contextlib.suppress(OSError):
            self.connection.recv(1)
        self.server.mailbox.close(reader)

    def _send(self, status: int, content: object) -> None:
        body = json.dumps(content).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
