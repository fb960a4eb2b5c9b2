"""Start a server that has just been compiled, and have it write a token. This runs in the build's sandbox."""

from __future__ import annotations

import contextlib
import io
import signal
import socket
import subprocess
import tempfile
import time
import wave

from ..errors import PaddockError
from ..system import local_http
from ..system.inference_client import Client

# Long enough for the code that multiplies whole matrices, which is where AMX and its like come in.
_PROMPT = "ab" * 48
_SECONDS = 240


def main(arguments: list[str]) -> int:
    """Take the API and the server's command. Print what went wrong, if anything."""
    api, *command = arguments
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while server.poll() is None and not _is_ready(port):
                time.sleep(0.1)
            fault = _ask(api, Client(port, _SECONDS))
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = server.wait(5 if fault else 0)
                log.seek(0)
                last = "".join(log.read().decode(errors="replace").strip().splitlines()[-1:])
                fault = f"it died ({signal.strsignal(-status)})" if status < 0 else f"it ended ({last[:200]})"
        finally:
            server.kill()
    print(fault)
    return int(bool(fault))


def _is_ready(port: int) -> bool:
    try:
        with local_http.request(port, "/health", None, {}, 5) as reply:
            return reply.status == 200
    except local_http.FAILURES:
        return False


def _ask(api: str, client: Client) -> str:
    try:
        if api == "chat":
            return "" if client.stream(_PROMPT, 4).tokens else "it wrote no token"
        client.transcribe(_silence())  # It answers only once its decoder has chosen a token.
    except PaddockError as error:
        return str(error)
    return ""


def _silence() -> bytes:
    with io.BytesIO() as file:
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, 16000, 0, "NONE", ""))
            sound.writeframes(bytes(2 * 2 * 16000))
        return file.getvalue()
