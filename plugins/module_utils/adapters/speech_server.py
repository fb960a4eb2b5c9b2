"""OpenAI's /v1/audio/speech before any speech engine, in its sandbox. Each gives WAV, and ffmpeg makes the rest."""

from __future__ import annotations

import base64
import io
import json
import subprocess
import wave
from collections.abc import Iterable, Iterator

from . import speech_text
from .audio_http import Adapter, AudioExchange
from .exchange import JSON, RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_INPUT = 4096
_PCM_RATE = 24000
_EVENT_BYTES = 24000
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


class Speech(Adapter):
    model, max_mib = "local-speech", 4

    def __init__(self, port: int, health: str, engine: str, pcm: str, voice: str) -> None:
        super().__init__(port, health)
        self.engine, self.pcm, self.voice = engine, pcm, voice
        self.routes = {"/v1/audio/speech": self._speak}

    def _speak(self, exchange: AudioExchange, body: bytearray) -> None:
        request = parse(body)
        kind = request["response_format"]
        streamed = self.pcm == "streaming" and self.engine != "piper" and (kind, request["speed"]) == ("pcm", 1)
        texts = [request["input"]] if self.engine == "piper" else speech_text.pieces(request["input"])
        answers = (self._ask(exchange, request | {"input": text}, streamed=streamed) for text in texts)
        sound: Iterable[bytes]
        if streamed:
            sound = (chunk for answer in answers for chunk in answer)
        else:
            sound = [convert(join([b"".join(answer) for answer in answers]), kind, request["speed"])]
        if request["stream_format"] == "sse":
            exchange.events(_events(sound))
        elif streamed:
            exchange.stream(_FORMATS[kind][0], sound)
        else:
            exchange.send(_FORMATS[kind][0], b"".join(sound))

    def _ask(self, exchange: AudioExchange, request: dict[str, Any], *, streamed: bool) -> Iterator[bytes]:
        path, passed = for_engine(request, self.engine, self.voice, streamed=streamed)
        try:
            yield from exchange.ask(path, JSON, [json.dumps(passed).encode()])
        except RequestError as error:
            # Piper fails if a text makes no sound. Only it knows which signs do: it reads out % and emoji.
            if error.status == 500 and not any(map(str.isalnum, request["input"])):
                raise RequestError(400, "input has nothing to pronounce. Send some words.", "input") from None
            raise


def _events(sound: Iterable[bytes]) -> Iterator[dict[str, str]]:
    for chunk in sound:
        for start in range(0, len(chunk), _EVENT_BYTES):
            audio = base64.b64encode(chunk[start : start + _EVENT_BYTES]).decode()
            yield {"type": "speech.audio.delta", "audio": audio}
    yield {"type": "speech.audio.done"}


def parse(body: bytearray) -> dict[str, Any]:
    try:
        given = {key: value for key, value in json.loads(body).items() if value is not None}
    except (ValueError, AttributeError, RecursionError):
        raise RequestError(400, "The request must be a JSON object.") from None
    request = {"response_format": "mp3", "speed": 1, "stream_format": "audio"} | given
    text, speed = request.get("input"), request["speed"]
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_INPUT:
        raise RequestError(400, f"input must be text, of 1 to {MAX_INPUT} characters.", "input")
    if request["response_format"] not in list(_FORMATS):
        raise RequestError(400, f"response_format must be one of: {', '.join(_FORMATS)}.", "response_format")
    if not isinstance(speed, int | float) or not 0.25 <= speed <= 4:
        raise RequestError(400, "speed must be a number from 0.25 to 4.", "speed")
    if request["stream_format"] not in ("audio", "sse"):
        raise RequestError(400, "stream_format must be audio or sse.", "stream_format")
    # A client that cuts a text by UTF-16 units can leave half an emoji, which no engine takes.
    return request | {"input": text.encode(errors="replace").decode()}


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


def join(sounds: list[bytes]) -> bytes:
    """Make one WAV file of an engine's several."""
    if len(sounds) == 1:
        return sounds[0]
    frames = []
    for sound in sounds:
        with wave.open(io.BytesIO(sound)) as file:
            frames.append(file.readframes(file.getnframes()))
    return _wav(b"".join(frames), file.getnchannels(), file.getsampwidth(), file.getframerate())


def convert(sound: bytes, kind: str, speed: float) -> bytes:
    if (kind, speed) == ("wav", 1):
        return sound
    # One tempo filter goes no lower than a half.
    tempo = ["-af", f"atempo={speed**0.5:.4f},atempo={speed**0.5:.4f}"] if speed != 1 else []
    argv = ["ffmpeg", "-v", "error", "-f", "wav", "-i", "-", "-ac", "1", *tempo, *_FORMATS[kind][1].split(), "-"]
    done = subprocess.run(argv, input=sound, capture_output=True, check=False)
    if done.returncode:
        raise RequestError(500, f"ffmpeg could not make {kind}: {done.stderr[-300:].decode(errors='replace')}")
    # Writing to a pipe, ffmpeg would leave the lengths out of a WAV's header.
    return _wav(done.stdout, 1, 2, _PCM_RATE) if kind == "wav" else done.stdout


def _wav(frames: bytes, channels: int, width: int, rate: int) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(frames)
    return buffer.getvalue()
