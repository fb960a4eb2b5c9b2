"""What the speech and the transcription adapter share: OpenAI's routes and errors, and the call to the engine."""

from __future__ import annotations

import http.client
import json
import select
import socket
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from http.server import BaseHTTPRequestHandler

from ..system import local_http
from . import audio_listener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

JSON = "application/json"
_BLOCK = 2**20


class RequestError(Exception):
    def __init__(self, status: int, message: str, param: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        kind = "invalid_request_error" if status < 500 else "server_error"
        self.status, self.reply = status, {"error": {"message": message, "type": kind, "param": param, "code": code}}


class Adapter:
    """One service's API. Calling it serves a connection."""

    model: str
    max_mib: int
    # The routes that take a POST.
    routes: Mapping[str, Callable[[Exchange, bytearray], None]]

    def __init__(self, port: int, health: str) -> None:
        self.port, self.health = port, health

    def __call__(self, connection: socket.socket) -> None:
        Exchange(connection, self)


class Exchange(BaseHTTPRequestHandler):
    """One request and its reply."""

    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.1"  # Or the refusal of a malformed request would have no head.

    def __init__(self, connection: socket.socket, adapter: Adapter) -> None:
        self.adapter, self.started = adapter, False
        super().__init__(connection, "", None)  # type: ignore[arg-type]

    def __getattr__(self, name: str) -> Callable[[], None]:
        """Stand for do_GET, do_POST and every other method."""
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._answer

    def log_message(self, *_arguments: Any) -> None:
        """Log nothing, so that what is said stays out of the journal."""

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self._refuse(RequestError(code, f"The request is not valid HTTP: {explain or message or code}."))

    def send(self, kind: str, body: bytes, status: int = 200, **headers: str) -> None:
        self._start(status, {"Content-Type": kind, "Content-Length": str(len(body))} | headers)
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def stream(self, kind: str, chunks: Iterable[bytes]) -> None:
        """Send chunks as they come. A failure before the first is an ordinary error, and a later one cuts it short."""
        for chunk in chunks:
            if not self.started:
                self._start(200, {"Content-Type": kind, "Transfer-Encoding": "chunked", "Cache-Control": "no-cache"})
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if not self.started:
            raise RequestError(502, "The engine gave an empty answer.")
        self.wfile.write(b"0\r\n\r\n")

    def events(self, events: Iterable[Mapping[str, Any]]) -> None:
        """Send server-sent events. A failure after the first is the last event, which OpenAI's clients raise."""

        def with_failure() -> Iterator[Mapping[str, Any]]:
            try:
                yield from events
            except RequestError as error:
                if not self.started:
                    raise
                yield {"type": "error", **error.reply}

        self.stream("text/event-stream", (b"data: %b\n\n" % json.dumps(event).encode() for event in with_failure()))

    def ask(self, path: str, kind: str, body: Sequence[bytes]) -> Iterator[bytes]:
        """POST to the engine, and yield its answer as it comes.

        If the caller hangs up first, the engine is told so and waited for: it stops, and is free when this ends.
        """
        engine = http.client.HTTPConnection(f"127.0.0.1:{self.adapter.port}")
        headers = {"Content-Type": kind, "Content-Length": str(sum(map(len, body))), "Connection": "close"}
        try:
            with local_http.connect(self.adapter.port, 3600) as engine.sock:
                engine.request("POST", path, body, headers)
                waiting = select.poll()
                waiting.register(engine.sock, select.POLLIN)
                waiting.register(self.connection, select.POLLRDHUP)
                if self.connection.fileno() in dict(waiting.poll(3600_000)):
                    engine.sock.shutdown(socket.SHUT_WR)
                    engine.sock.recv(1)
                    raise RequestError(400, "The caller hung up before the answer.")
                reply = engine.getresponse()
            with reply:
                if reply.status != 200:
                    raise engine_error(reply.status, reply.read(4096))
                while chunk := reply.read1(_BLOCK):
                    yield chunk
                if reply.length:
                    raise http.client.IncompleteRead(b"", reply.length)
        except local_http.FAILURES:
            raise RequestError(503, "The engine is not answering. Try again, or run paddock doctor.") from None

    def _answer(self) -> None:
        try:
            self._route(self.path.partition("?")[0], self._body())
        except RequestError as error:
            self._refuse(error)
        except (ConnectionError, TimeoutError):  # The caller has gone.
            raise
        except Exception as error:  # noqa: BLE001
            sys.excepthook(type(error), error, error.__traceback__)
            self._refuse(RequestError(500, f"The adapter failed with {type(error).__name__}. See the service's log."))

    def _route(self, path: str, body: bytearray) -> None:
        adapter = self.adapter
        if path not in (*adapter.routes, "/health", "/v1/models") and not path.startswith("/v1/models/"):
            known = ", ".join((*adapter.routes, "/v1/models"))
            raise RequestError(404, f"There is no such route. This port has {known}.", code="unknown_url")
        methods = ("POST",) if path in adapter.routes else ("GET", "HEAD")
        model = {"id": adapter.model, "object": "model", "created": 0, "owned_by": "paddock"}
        if self.command not in methods:
            error = RequestError(405, f"This route takes {methods[0]}.", code="method_not_allowed")
            self._refuse(error, Allow=", ".join(methods))
        elif path in adapter.routes:
            adapter.routes[path](self, body)
        elif path == "/health":
            if not audio_listener.is_up(adapter.port, adapter.health):
                raise RequestError(503, "The engine is not answering. It may still be loading its model.")
            self.send(JSON, audio_listener.HEALTHY)
        elif path == "/v1/models":
            self.send(JSON, json.dumps({"object": "list", "data": [model]}).encode())
        elif path == f"/v1/models/{adapter.model}":
            self.send(JSON, json.dumps(model).encode())
        else:
            raise RequestError(
                404, f"There is no such model. This port has {adapter.model}.", "model", "model_not_found"
            )

    def _body(self) -> bytearray:
        """Read the body. One that is too large is read all the same, since its sender is not yet listening."""
        body, size, most = bytearray(), 0, self.adapter.max_mib * 2**20
        try:
            for block in self._blocks():
                size += len(block)
                body += block if size <= most else b""
        except ValueError:
            raise RequestError(400, "The request's length is malformed, or is not that of its body.") from None
        if size > most:
            raise RequestError(413, f"The request is larger than {self.adapter.max_mib} MiB. Send it in parts.")
        return body

    def _blocks(self) -> Iterator[bytes]:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            yield from self._read(int(self.headers.get("Content-Length", 0)))
            return
        while size := int(self.rfile.readline(64).partition(b";")[0], 16):
            yield from self._read(size)
            self.rfile.readline(2)
        self.rfile.readline(2)

    def _read(self, size: int) -> Iterator[bytes]:
        while size:
            if size < 0 or not (block := self.rfile.read(min(size, _BLOCK))):
                raise ValueError
            size -= len(block)
            yield block

    def _refuse(self, error: RequestError, **headers: str) -> None:
        if not self.started:
            self.send(JSON, json.dumps(error.reply).encode(), error.status, **headers)

    def _start(self, status: int, headers: Mapping[str, str]) -> None:
        self.started = True
        self.send_response(status)
        for name, value in (*headers.items(), ("Connection", "close")):
            self.send_header(name, value)
        self.end_headers()


def engine_error(status: int, body: bytes) -> RequestError:
    """Put an engine's refusal, which may be JSON of either shape, text or a web page, into OpenAI's form."""
    try:
        said = json.loads(body)["error"]
        said = said["message"] if isinstance(said, dict) else said
    except (ValueError, LookupError, TypeError):
        said = f"HTTP {status}. See the service's log" if body.startswith(b"<") else body.decode(errors="replace")
    return RequestError(status if status in (400, 503) else 500, f"The engine says: {str(said)[:500].rstrip('.')}.")
