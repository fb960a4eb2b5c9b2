"""The adapter before a stand-in for llama-server and qwen3-tts-server. The test hosts run it before the real Piper."""

import http.client
import http.server
import json
import socket
import tempfile
import threading

import pytest

from plugins.module_utils.adapters import speech_server as speech
from tests.support.background import serving


class Engine(http.server.BaseHTTPRequestHandler):
    """Like the real ones, it refuses OpenAI's voices and mp3. A stream's end waits until its start has arrived."""

    def do_POST(self):
        request = self.server.request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        known = request.get("voice") in (None, "ryan") and request["response_format"] in ("wav", "pcm")
        self.send_response_only(200 if known else 400)
        self.end_headers()
        self.wfile.write(b"start")
        if request.get("stream_format") == "audio" and self.server.heard.wait(30):
            self.wfile.write(b" and end")


@pytest.fixture
def speak():
    engine = http.server.HTTPServer(("127.0.0.1", 0), Engine)
    engine.heard = threading.Event()
    with (
        serving(engine),
        tempfile.TemporaryDirectory() as folder,
        serving(speech.Server(f"{folder}/s", "openai", engine.server_port, "streaming", "")) as adapter,
    ):

        def request(body):
            connection = http.client.HTTPConnection("localhost")
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.connect(adapter.server_address)
            connection.request("POST", "/v1/audio/speech", json.dumps(body) if isinstance(body, dict) else body)
            return connection.getresponse()

        request.engine, request.adapter = engine, adapter
        yield request


def test_openais_voices_stand_for_the_default_and_others_go_through(speak):
    wav = {"input": "Hi", "response_format": "wav", "model": "tts-1"}
    assert speak(wav | {"voice": "alloy", "language": "de"}).read() == b"start"
    assert speak.engine.request == {"input": "Hi", "response_format": "wav", "language": "de"}
    assert speak(wav | {"voice": "nobody"}).status == 400
    speak.adapter.voice = "ryan"
    assert speak(iter([json.dumps(wav).encode()])).status == 200
    assert speak.engine.request["voice"] == "ryan"


def test_pcm_arrives_while_it_is_being_made(speak):
    reply = speak({"input": "Hi", "response_format": "pcm"})
    assert reply.read(5) == b"start"
    speak.engine.heard.set()
    assert reply.read() == b" and end"


def test_batch_pcm_asks_the_engine_for_the_whole_sound(speak, monkeypatch):
    monkeypatch.setattr(speech, "convert", lambda sound, kind, _speed: sound + kind.encode())
    speak.adapter.pcm = "batch"
    assert speak({"input": "Hi", "response_format": "pcm"}).read() == b"startpcm"
    assert "stream_format" not in speak.engine.request


@pytest.mark.parametrize(
    ("body", "word"),
    [
        (b"[", "JSON object"),
        (b"[]", "JSON object"),
        ({"input": " "}, "input"),
        ({"input": "x" * 4097}, "4096"),
        ({"input": "Hi", "response_format": ["ogg"]}, "response_format"),
        ({"input": "Hi", "speed": "fast"}, "speed"),
        ({"input": "Hi", "stream_format": "sse"}, "stream_format"),
    ],
)
def test_a_bad_request_is_explained(speak, body, word):
    reply = speak(body)
    assert reply.status == 400
    assert word in json.load(reply)["error"]["message"]
