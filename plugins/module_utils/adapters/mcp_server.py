"""The tools bridge's MCP server. It runs under the Python that has the MCP SDK, and keeps audio in ~/agent-shared."""

from __future__ import annotations

import asyncio
import functools
import hmac
import json
import math
import os
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from ..errors import PaddockError, explain
from ..system.inference_client import Client

MAX_TEXTS = 256
MAX_AUDIO_BYTES = 100 * 1024 * 1024
_TIMEOUT = 900
_IDLE_SECONDS = 30


class Tools:
    """The tools that the bridge offers. Their docstrings are what a model reads."""

    def __init__(self, clients: dict[str, Client], shared: Path) -> None:
        self.clients, self.shared = clients, shared

    def offered(self) -> list[Callable[..., str]]:
        by_capability: dict[str, Callable[..., str]] = {
            "rerank": self.rerank,
            "embedding": self.embed,
            "transcription": self.transcribe,
            "speech": self.speak,
        }
        return [tool for capability, tool in by_capability.items() if capability in self.clients]

    def rerank(self, query: str, documents: list[str], top_n: int = 0) -> str:
        """Sort documents by how well they answer a query, the best first. top_n keeps only so many."""
        scores = self.clients["rerank"].rerank(query, _bounded(documents))
        order = sorted(range(len(scores)), key=lambda index: -scores[index])[: top_n if top_n > 0 else None]
        return _json([{"index": i, "score": round(scores[i], 4), "document": documents[i]} for i in order])

    def embed(self, texts: list[str], inline: bool = False) -> str:
        """Turn texts into vectors. Returns how similar each is to the first, and the JSON file that holds the
        vectors. With inline, the vectors are in the reply instead, which is long."""
        vectors = self.clients["embedding"].embed(_bounded(texts))
        found: dict[str, Any] = {
            "dimensions": len(vectors[0]),
            "similarity_to_first": [round(_cosine(vectors[0], vector), 4) for vector in vectors],
        }
        if inline:
            return _json(found | {"vectors": vectors})
        return _json(found | {"file": self._save("vectors", "json", json.dumps(vectors).encode())})

    def transcribe(self, path: str, language: str = "") -> str:
        """Write down the speech in an audio file, which must be in ~/agent-shared. language is a code such as en."""
        if language and not (language.isascii() and language.isalpha()):
            raise PaddockError("language is a code such as en or de. Leave it out to have it detected.")
        file = (self.shared / path.removeprefix("~/").removeprefix("agent-shared/")).resolve()
        if not (file.is_relative_to(self.shared.resolve()) and file.is_file()):
            raise PaddockError(f"{path} is not a file in {self.shared}. Copy the audio there first.")
        if file.stat().st_size > MAX_AUDIO_BYTES:
            raise PaddockError(f"{path} is larger than {MAX_AUDIO_BYTES // 2**20} MiB. Split it.")
        return self.clients["transcription"].transcribe(file.read_bytes(), language)

    def speak(self, text: str, audio_format: Literal["mp3", "opus", "wav"] = "mp3") -> str:
        """Read a text aloud. Returns the path of the audio file, in ~/agent-shared."""
        return self._save("speech", audio_format, self.clients["speech"].audio(text, audio_format))

    def _save(self, folder: str, ending: str, content: bytes) -> str:
        path = self.shared / folder / f"{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(3).hex()}.{ending}"
        path.parent.mkdir(exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
        return str(path)


def serve(listener: socket.socket, shared: str, ports: dict[str, str]) -> None:
    """Serve MCP on the listener, and return once it has been idle for a while."""
    import uvicorn
    from mcp.server import MCPServer
    from mcp.server.transport_security import TransportSecuritySettings

    server = MCPServer("paddock", log_level="WARNING")
    for tool in Tools({name: Client(int(port), _TIMEOUT) for name, port in ports.items()}, Path(shared)).offered():
        server.add_tool(_explaining(tool), structured_output=False)
    # Stateless, so that a restart costs no assistant its session. The token keeps web pages out.
    anywhere = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(stateless_http=True, json_response=True, transport_security=anywhere)
    guard = _Guard(app, os.environ["TOOLS_BRIDGE_TOKEN"])
    config = uvicorn.Config(guard, log_level="warning", interface="asgi3", timeout_graceful_shutdown=2)
    asyncio.run(_while_used(uvicorn.Server(config), listener, guard))


async def _while_used(server: Any, listener: socket.socket, guard: _Guard) -> None:
    async def end_when_idle() -> None:
        while not server.started or server.server_state.connections or time.monotonic() - guard.used < _IDLE_SECONDS:
            await asyncio.sleep(1)
        for accepting in server.servers:
            accepting.close()
        await asyncio.sleep(0.1)  # One that has just been accepted is not counted yet, and has to be answered.
        while server.server_state.connections:
            await asyncio.sleep(0.1)
        server.should_exit = True

    ending = asyncio.create_task(end_when_idle())
    await server.serve([listener])
    ending.cancel()


class _Guard:
    """Lets only the token's holders through, and notes when it last did."""

    def __init__(self, app: Any, token: str) -> None:
        self.app, self.wanted, self.used = app, f"Bearer {token}".encode(), time.monotonic()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        from starlette.responses import JSONResponse

        shown = dict(scope.get("headers", [])).get(b"authorization", b"")
        if scope.get("path") == "/health":
            await JSONResponse({"status": "ok"})(scope, receive, send)
        elif scope["type"] != "lifespan" and not hmac.compare_digest(shown, self.wanted):
            await JSONResponse({"error": "Send the token that tools-bridge-ctl url names."}, 401)(scope, receive, send)
        elif scope.get("method") == "GET":  # It has nothing to push, and a stream would only be held open.
            await JSONResponse({"error": "Use POST."}, 405, {"Allow": "POST"})(scope, receive, send)
        else:
            await self.app(scope, receive, send)
            self.used = time.monotonic()


def _explaining(tool: Callable[..., str]) -> Callable[..., str]:
    """Wrap a tool so that the model sees its errors. The SDK hides the text of any but its own."""
    from mcp.server.mcpserver.exceptions import ToolError

    @functools.wraps(tool)
    def call(**arguments: Any) -> str:
        try:
            return tool(**arguments)
        except (PaddockError, OSError, ValueError) as error:
            raise ToolError(explain(error)) from None

    return call


def _bounded(texts: list[str]) -> list[str]:
    if not 0 < len(texts) <= MAX_TEXTS:
        raise PaddockError(f"Give from 1 to {MAX_TEXTS} texts.")
    return texts


def _cosine(one: list[float], other: list[float]) -> float:
    return sum(a * b for a, b in zip(one, other, strict=True)) / (math.hypot(*one) * math.hypot(*other) or 1)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
