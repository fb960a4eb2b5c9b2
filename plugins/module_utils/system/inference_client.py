"""Real requests to the inference services, along the path that their users take."""

from __future__ import annotations

import contextlib
import http.client
import io
import json
import time
import wave
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import PaddockError
from ..model.description import Offer
from ..model.runnable import Runnable
from . import local_http

_MAX_BYTES = 64 * 1024 * 1024
_BOUNDARY = "paddock-form-boundary"


@dataclass(frozen=True)
class Stream:
    """The times, by the monotonic clock, and the token counts of one streamed completion."""

    sent: float
    first: float
    last: float
    tokens: int
    prompt: int


@dataclass(frozen=True)
class Sound:
    seconds: float
    silent: bool


class Client:
    def __init__(self, port: int, timeout: float, key: str = "") -> None:
        self.port, self.timeout = port, timeout
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}
        # Which model to ask, of a server that has several.
        self.model = ""

    @classmethod
    def of(cls, service: Runnable, offer: Offer, environment: Mapping[str, str]) -> Client:
        key = offer.key_in(environment.get(offer.key, ""))
        client = cls(service.ports[offer.port].number, service.start_timeout, key)
        client.model = next(iter(offer.facts.get("models", ())), "")
        return client

    def properties(self) -> dict[str, Any]:
        with self._reply(f"/props?model={self.model}" if self.model else "/props") as reply:
            return dict(json.load(reply))

    def metrics(self) -> str:
        with self._reply("/metrics") as reply:
            return reply.read(_MAX_BYTES).decode(errors="replace")

    def chat(self, question: str, tokens: int) -> int:
        """Ask a question, and return how many tokens came back."""
        request = {"messages": [{"role": "user", "content": question}], "max_tokens": tokens}
        with self._reply("/v1/chat/completions", request) as reply:
            return int(json.load(reply)["usage"]["completion_tokens"])

    def stream(self, prompt: str, tokens: int) -> Stream:
        request = {"prompt": prompt, "max_tokens": tokens, "stream": True, "ignore_eos": True, "cache_prompt": False}
        sent, times, last = time.monotonic(), [], b""
        with self._reply("/v1/completions", request | {"stream_options": {"include_usage": True}}) as reply:
            for line in reply:
                if line.startswith(b"data: {"):
                    times.append(time.monotonic())
                    last = line
            usage = json.loads(last[5:])["usage"]
            return Stream(sent, times[0], times[-1], int(usage["completion_tokens"]), int(usage["prompt_tokens"]))

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        with self._reply("/v1/embeddings", {"input": texts}) as reply:
            return [[float(value) for value in item["embedding"]] for item in json.load(reply)["data"]]

    def rerank(self, query: str, documents: Sequence[str]) -> list[float]:
        """Return the documents' scores for a query, in the order of the documents."""
        with self._reply("/v1/rerank", {"query": query, "documents": documents}) as reply:
            scores = {item["index"]: float(item["relevance_score"]) for item in json.load(reply)["results"]}
            return [scores[index] for index in range(len(documents))]

    def transcribe(self, audio: bytes, language: str = "en") -> str:
        """Return the words in some audio. The server tells the format from the content."""
        field = f"--{_BOUNDARY}\r\nContent-Disposition: form-data; name="
        form = f'{field}"language"\r\n\r\n{language}\r\n' if language else ""
        form += f'{field}"file"; filename="clip.ogg"\r\n\r\n'
        body = form.encode() + audio + f"\r\n--{_BOUNDARY}--\r\n".encode()
        with self._reply("/v1/audio/transcriptions", body) as reply:
            return str(json.load(reply)["text"]).strip()

    def audio(self, text: str, kind: str) -> bytes:
        with self._reply("/v1/audio/speech", {"input": text, "response_format": kind}) as reply:
            return reply.read(_MAX_BYTES)

    def speak(self, text: str) -> Sound:
        request = {"input": text, "response_format": "wav"}
        with self._reply("/v1/audio/speech", request) as reply, wave.open(io.BytesIO(reply.read(_MAX_BYTES))) as sound:
            return Sound(sound.getnframes() / sound.getframerate(), not any(sound.readframes(sound.getnframes())))

    @contextlib.contextmanager
    def _reply(self, path: str, request: Mapping[str, Any] | bytes | None = None) -> Iterator[http.client.HTTPResponse]:
        """Make a request, and yield a successful reply. One that the caller cannot make sense of is a failure too."""
        kind = f"multipart/form-data; boundary={_BOUNDARY}" if isinstance(request, bytes) else "application/json"
        named = {"model": self.model} if self.model else {}
        body = json.dumps({**named, **request}).encode() if isinstance(request, Mapping) else request
        try:
            with local_http.request(
                self.port, path, body, {"Content-Type": kind, **self.headers}, self.timeout
            ) as reply:
                if reply.status != 200:
                    raise PaddockError(
                        f"{path} answered HTTP {reply.status}: {reply.read(300).decode(errors='replace')}"
                    )
                yield reply
        except local_http.FAILURES as error:
            raise PaddockError(f"{path} gave no answer: {error}") from None
        except (ValueError, LookupError, TypeError, EOFError, wave.Error):
            raise PaddockError(f"{path} gave an answer of the wrong form") from None
