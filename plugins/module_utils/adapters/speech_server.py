"""OpenAI's /v1/audio/speech before any speech engine, in its sandbox. Each gives WAV, and ffmpeg makes the rest."""

from __future__ import annotations

import contextlib
import http.client
import io
import json
import socketserver
import subprocess
import wave
from http.server import BaseHTTPRequestHandler

from ..system import local_http

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_INPUT = 4096
_MAX_REQUEST_BYTES = 4 * 1024 * 1024
_PCM_RATE = 24000
_MODELS = b'{"object":"list","data":[{"id":"local-speech","object":"model"}]}'
# The content type of each format, and ffmpeg's options for it.
_FORMATS = {
    "mp3": ("audio/mpeg", "-f mp3"),
    "opus": ("audio/ogg", "-c:a libopus -b:a 32k -f ogg"),
    "aac": ("audio/aac", "-f adts"),
    "flac": ("audio/flac", "-f flac"),
    "wav": ("audio/wav", f"-ar {_PCM_RATE} -f s16le"),
    "pcm": ("audio/pcm", f"-ar {_PCM_RATE} -f s16le"),
}
# Clients have to send one of these. No local engine has them, so they stand for the default voice.
_OPENAI_VOICES = ["alloy", "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova", "onyx", "sage"]
_OPENAI_VOICES += ["shimmer", "verse"]


class RequestError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, path: str, engine: str, port: int, pcm: str, voice: str) -> None:
        super().__init__(path, Handler)
        self.engine, self.port, self.pcm, self.voice = engine, port, pcm, voice


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Server

    def do_GET(self) -> None:
        try:
            self._route()
        except RequestError as error:
            self._send(error.status, "application/json", json.dumps({"error": {"message": str(error)}}).encode())

    def do_POST(self) -> None:
        self.do_GET()

    def _route(self) -> None:
        body = self._body() if self.command == "POST" else b""
        if (self.command, self.path.partition("?")[0]) == ("POST", "/v1/audio/speech"):
            self._speak(parse(body))
        elif (self.command, self.path) == ("GET", "/v1/models"):
            self._send(200, "application/json", _MODELS)
        elif (self.command, self.path) == ("GET", "/health"):
            self._engine("/info" if self.server.engine == "piper" else "/health").read()
            self._send(200, "application/json", b'{"status":"ok"}')
        else:
            raise RequestError(404, "There is no such route.")

    def log_message(self, *_arguments: Any) -> None:
        """Log nothing, so that what is spoken stays out of the journal."""

    def _speak(self, request: dict[str, Any]) -> None:
        server, kind = self.server, request["response_format"]
        streamed = server.pcm == "streaming" and server.engine != "piper" and (kind, request["speed"]) == ("pcm", 1)
        reply = self._engine(*for_engine(request, server.engine, server.voice, streamed=streamed))
        if not streamed:
            self._send(200, _FORMATS[kind][0], convert(reply.read(), kind, request["speed"]))
            return
        self._start(200, _FORMATS[kind][0], "Transfer-Encoding", "chunked")
        while chunk := reply.read1(65536):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def _engine(self, path: str, request: dict[str, Any] | None = None) -> http.client.HTTPResponse:
        body = json.dumps(request).encode() if request else None
        headers = {"Content-Type": "application/json", "Connection": "close"}
        try:
            reply = local_http.request(self.server.port, path, body, headers, 3600)
        except local_http.FAILURES:
            raise RequestError(503, "The speech engine is not answering.") from None
        if reply.status != 200:
            raise RequestError(reply.status, f"The speech engine says: {reply.read(500).decode(errors='replace')}")
        return reply

    def _body(self) -> bytes:
        try:
            if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
                return self._read(int(self.headers.get("Content-Length", 0)), 0)
            body = bytearray()
            while size := int(self.rfile.readline(64).partition(b";")[0], 16):
                body += self._read(size, len(body))
                self.rfile.readline(2)
            self.rfile.readline(2)
        except ValueError:
            raise RequestError(400, "The request's length is malformed.") from None
        return bytes(body)

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= _MAX_REQUEST_BYTES - so_far:
            raise RequestError(413, f"The request is larger than {_MAX_REQUEST_BYTES // 2**20} MiB.")
        return self.rfile.read(size)

    def _send(self, status: int, kind: str, body: bytes) -> None:
        self._start(status, kind, "Content-Length", str(len(body)))
        with contextlib.suppress(ConnectionError):  # The caller has stopped listening.
            self.wfile.write(body)

    def _start(self, status: int, kind: str, *header: str) -> None:
        self.send_response(status)
        for name, value in (("Content-Type", kind), ("Connection", "close"), header):
            self.send_header(name, value)
        self.end_headers()


def parse(body: bytes) -> dict[str, Any]:
    try:
        given = {key: value for key, value in json.loads(body).items() if value is not None}
    except (ValueError, AttributeError, RecursionError):
        raise RequestError(400, "The request must be a JSON object.") from None
    request = {"response_format": "mp3", "speed": 1, "stream_format": "audio"} | given
    text, speed = request.get("input"), request["speed"]
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_INPUT:
        raise RequestError(400, f"input must be text, of 1 to {MAX_INPUT} characters.")
    if request["response_format"] not in list(_FORMATS):
        raise RequestError(400, f"response_format must be one of: {', '.join(_FORMATS)}.")
    if not isinstance(speed, int | float) or not 0.25 <= speed <= 4:
        raise RequestError(400, "speed must be a number from 0.25 to 4.")
    if request["stream_format"] != "audio":
        raise RequestError(400, "stream_format must be audio.")
    return request


def for_engine(request: dict[str, Any], engine: str, voice: str, *, streamed: bool) -> tuple[str, dict[str, Any]]:
    """Return the engine's route and request. Fields that the adapter does not know go through, as its options."""
    if engine == "piper":
        return "/synthesize", {"text": request["input"]}
    passed = {key: value for key, value in request.items() if key not in ("model", "speed", "stream_format", "voice")}
    asked = request.get("voice", "alloy")
    if chosen := voice if asked in _OPENAI_VOICES else asked:
        passed["voice"] = chosen
    if streamed:  # qwen3-tts-server holds everything back unless it is given a batch size.
        return "/v1/audio/speech", {"stream_batch_size": 8} | passed | {"stream_format": "audio"}
    return "/v1/audio/speech", passed | {"response_format": "wav"}


def convert(sound: bytes, kind: str, speed: float) -> bytes:
    if (kind, speed) == ("wav", 1):
        return sound
    # One tempo filter goes no lower than a half.
    tempo = ["-af", f"atempo={speed**0.5:.4f},atempo={speed**0.5:.4f}"] if speed != 1 else []
    argv = ["ffmpeg", "-v", "error", "-f", "wav", "-i", "-", "-ac", "1", *tempo, *_FORMATS[kind][1].split(), "-"]
    done = subprocess.run(argv, input=sound, capture_output=True, check=False)
    if done.returncode:
        raise RequestError(500, f"ffmpeg could not make {kind}: {done.stderr[-300:].decode(errors='replace')}")
    if kind != "wav":
        return done.stdout
    buffer = io.BytesIO()  # Writing to a pipe, ffmpeg would leave the lengths out of the header.
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, _PCM_RATE, 0, "NONE", ""))
        file.writeframes(done.stdout)
    return buffer.getvalue()
