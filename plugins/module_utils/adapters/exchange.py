"""One HTTP request to an adapter that speaks OpenAI's API, and its reply."""

from __future__ import annotations

import json
import select
import socket
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from http.server import BaseHTTPRequestHandler

from ..model import api_errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

JSON = "application/json"
BLOCK = 2**20


class RequestError(Exception):
    def __init__(self, status: int, message: str, param: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.reply: dict[str, Any] = api_errors.reply(status, message, param, code)


class Exchange(BaseHTTPRequestHandler):
    """Making one serves a connection: `route` is called with it, the path and the body."""

    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.1"  # Or the refusal of a malformed request would have no head.

    def __init__(self, connection: socket.socket, max_mib: int, route: Callable[[Any, str, bytearray], None]) -> None:
        self.max_mib, self.route, self.started = max_mib, route, False
        super().__init__(connection, "", None)  # type: ignore[arg-type]

    def __getattr__(self, name: str) -> Callable[[], None]:
        """Stand for do_GET, do_POST and every other method."""
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._answer

    def log_message(self, *_arguments: Any) -> None:
        """Log nothing, so that what is said stays out of the journal."""

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self.refuse(RequestError(code, f"The request is not valid HTTP: {explain or message or code}."))

    def has_left(self) -> bool:
        waiting = select.poll()
        waiting.register(self.connection, select.POLLRDHUP)
        return bool(waiting.poll(0))

    def send(self, kind: str, body: bytes, status: int = 200, **headers: str) -> None:
        head = self._head(status, {"Content-Type": kind, "Content-Length": str(len(body))} | headers)
        self.wfile.write(head if self.command == "HEAD" else head + body)

    def stream(self, kind: str, chunks: Iterable[bytes]) -> None:
        """Send chunks as they come. A failure before the first is an ordinary error, and a later one cuts it short."""
        headers = {"Content-Type": kind, "Transfer-Encoding": "chunked", "Cache-Control": "no-cache"}
        for chunk in chunks:
            self.wfile.write(b"%b%x\r\n%b\r\n" % (b"" if self.started else self._head(200, headers), len(chunk), chunk))
        if not self.started:
            raise RequestError(502, "The server gave an empty answer.")
        self.wfile.write(b"0\r\n\r\n")

    def refuse(self, error: RequestError, **headers: str) -> None:
        if not self.started:
            self.send(JSON, json.dumps(error.reply).encode(), error.status, **headers)

    def _answer(self) -> None:
        try:
            self.route(self, self.path.partition("?")[0], self._body())
        except RequestError as error:
            self.refuse(error)
        except (ConnectionError, TimeoutError):  # The caller has gone.
            raise
        except Exception as error:  # noqa: BLE001
            sys.excepthook(type(error), error, error.__traceback__)
            self.refuse(RequestError(500, f"The adapter failed with {type(error).__name__}. See the service's log."))

    def _body(self) -> bytearray:
        """Read the body. One that is too large is read all the same, since its sender is not yet listening."""
        body, size, most = bytearray(), 0, self.max_mib * 2**20
        try:
            for block in self._blocks():
                size += len(block)
                body += block if size <= most else b""
        except ValueError:
            raise RequestError(400, "The request's length is malformed, or is not that of its body.") from None
        if size > most:
            raise RequestError(413, f"The request is larger than {self.max_mib} MiB. Send it in parts.")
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
            if size < 0 or not (block := self.rfile.read(min(size, BLOCK))):
                raise ValueError
            size -= len(block)
            yield block

    def _head(self, status: int, headers: Mapping[str, str]) -> bytes:
        """Return the head, to go out in one write with the start of the body."""
        self.started = self.close_connection = True
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"HTTP/1.1 {status} {self.responses.get(status, ('',))[0]}\r\n{lines}Connection: close\r\n\r\n".encode()
