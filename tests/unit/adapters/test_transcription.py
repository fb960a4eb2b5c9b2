"""The adapter before a stand-in for whisper-server, and with none for ffmpeg. The test hosts run both for real."""

import email
import http.client
import http.server
import json
import struct
import threading

import openai
import pytest

from plugins.module_utils.adapters import multipart, transcription_server, transcription_words
from tests.support import adapters

ROUTE = "/v1/audio/transcriptions"
FLAGS = {"language": "auto", "prompt": "from a flag"}


def segment(text, *tokens, start=0):
    """Each token takes a second."""
    words = [{"word": token, "start": at, "end": at + 1} for at, token in enumerate(tokens, start)]
    return {"text": text, "start": start, "end": start + len(tokens), "words": words}


class Whisper(http.server.BaseHTTPRequestHandler):
    """A stand-in for 1.8.3: a request's fields stay in force until one succeeds, and a failure has the status 200."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        form = email.message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body)
        given = {p.get_param("name", "", "content-disposition"): p.get_payload(decode=True) for p in form.get_payload()}
        engine, sound = self.server, given.pop("file")
        engine.fields = engine.fields | {name: value.decode() for name, value in given.items()}
        if not sound.startswith(b"RIFF") or engine.fields["duration"] == "100":  # Less than 100 ms ends sooner.
            engine.detected_with, engine.window = engine.window, engine.fields.get("audio_ctx")
        if sound == b"long":
            engine.busy.set()
            self.connection.settimeout(30)
            engine.hung_up = self.connection.recv(1) == b""
        if sound in (b"bad", b"long") or engine.fields.get("vad") == "true":
            reply = {"error": "failed to process audio"}
        else:
            engine.used, engine.sound, engine.fields = engine.fields, sound, FLAGS
            reply = {"text": " Hello,\n Paddock.\n", "task": "transcribe", "language": "english", "duration": 5}
            reply["segments"] = [segment(" Hello,", " Hello", ","), segment(" Paddock.", " Padd", "ock", ".", start=2)]
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


def header(tokens=51865, audio_layers=4, text_layers=4):
    return b"lmgg" + struct.pack("<9i", tokens, 1500, 384, 6, audio_layers, 448, 384, 6, text_layers)


@pytest.fixture
def client(monkeypatch, tmp_path):
    monkeypatch.setattr(transcription_server, "decode", bytes)
    (model := tmp_path / "model").write_bytes(header())
    with adapters.before(Whisper, lambda port: transcription_server.Transcription(port, "/health", model)) as client:
        client.engine.fields, client.engine.window, client.engine.busy = FLAGS, None, threading.Event()
        yield client


def hear(client, sound=b"good", **options):
    return client.audio.transcriptions.create(model="whisper-1", file=("note.ogg", sound), **options)


def test_nothing_of_a_failed_request_reaches_the_next(client):
    hear(client)
    usual = client.engine.used
    assert FLAGS.items() <= usual.items()
    with pytest.raises(openai.InternalServerError, match="says: failed to process audio"):
        hear(client, b"bad", language="de", prompt="Secret", response_format="srt", extra_body={"vad": True, "new": 1})
    hear(client)
    assert client.engine.used == usual


@pytest.mark.parametrize("sound", [b"good", b"bad"])
def test_a_language_is_not_detected_with_the_window_of_the_request_before(client, sound):
    kind, body = multipart.write({"audio_ctx": "8"}, sound)
    client.raw("POST", ROUTE, b"".join(body), {"Content-Type": kind}).read()
    assert client.engine.window == "8"
    hear(client)
    assert client.engine.detected_with is None


def test_a_caller_that_hangs_up_stops_the_work_and_leaves_nothing(client):
    caller = http.client.HTTPConnection(client.base_url.host, client.base_url.port)
    kind, body = multipart.write({"prompt": "Secret"}, b"long")
    caller.request("POST", ROUTE, body, {"Content-Type": kind})
    assert client.engine.busy.wait(30)
    caller.close()
    hear(client)
    assert (client.engine.hung_up, client.engine.used["prompt"]) == (True, FLAGS["prompt"])


def test_the_audio_and_whisper_servers_own_fields_go_through(client):
    sound, own = b"\r\n--\r\n\r\n\x00\xff--\r\n", {"audio_ctx": "384", "split_on_word": "false", "prompt": "Grüße\r\n"}
    assert (
        hear(client, sound, language="de-AT", chunking_strategy="auto", extra_body=own).text == " Hello,\n Paddock.\n"
    )
    assert (client.engine.sound, client.engine.used) == (sound, own | {"language": "de", "response_format": "json"})


def test_words_have_openais_form(client):
    reply = hear(client, response_format="verbose_json", timestamp_granularities=["word", "segment"])
    assert [(word.word, word.start, word.end) for word in reply.words] == [("Hello", 0, 1), ("Paddock", 2, 4)]
    assert [(part.seek, part.compression_ratio > 0) for part in reply.segments] == [(0, True), (200, True)]
    assert hear(client, response_format="verbose_json").words is None


@pytest.mark.parametrize(
    ("language", "given", "words"),
    [
        (
            "chinese",
            segment("天氣好。", "天", "\ufffd", "\ufffd", "好", "。"),
            [("天", 0, 1), ("氣", 1, 3), ("好", 3, 4)],
        ),
        (
            "polish",
            segment(" to żal ż", " to", " \ufffd", "\ufffd", "al", " \ufffd"),
            [("to", 0, 1), ("żal", 1, 4), ("ż", 4, 5)],
        ),
        ("english", segment(" it's - 5%", " it", "'s", " -", " 5", "%"), [("it's", 0, 2), ("5%", 3, 5)]),
        ("english", {"text": ""}, []),
    ],
)
def test_tokens_become_words_in_any_script(language, given, words):
    reply = transcription_words.complete({"task": "transcribe", "language": language, "segments": [given]}, words=True)
    assert [tuple(word.values()) for word in reply["words"]] == words


def test_a_stream_has_each_line_and_then_the_whole(client):
    *deltas, done = hear(client, stream=True, response_format="text")
    assert [event.delta for event in deltas] == [" Hello,\n", " Paddock.\n"]
    assert (done.type, done.text) == ("transcript.text.done", " Hello,\n Paddock.\n")


@pytest.mark.parametrize("unable", [header(tokens=51864), header(51866, audio_layers=32)], ids=["english", "turbo"])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # The client's, of the whole route.
def test_a_translation_is_asked_only_of_a_model_that_can_give_one(client, unable):
    client.audio.translations.create(model="whisper-1", file=b"good")
    assert client.engine.used["translate"] == "true"
    client.adapter.model_file.write_bytes(unable)
    with pytest.raises(openai.BadRequestError, match="cannot translate"):
        client.audio.translations.create(model="whisper-1", file=b"good")


@pytest.mark.parametrize(
    "options",
    [
        {"language": "klingon"},
        {"response_format": "diarized_json"},
        {"temperature": "warm"},
        {"prompt": "x" * 65537},
        {"stream": True, "response_format": "srt"},
        {"timestamp_granularities": ["word"]},
        {"timestamp_granularities": ["letter"], "response_format": "verbose_json"},
        {"chunking_strategy": {"type": "server_vad"}},
        {"include": ["logprobs"]},
        {"known_speaker_names": ["Ada"]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_what_cannot_be_done_is_refused_by_name(client, options):
    with pytest.raises(openai.BadRequestError) as refusal:
        hear(client, **options)
    assert refusal.value.param == next(iter(options))
    assert refusal.value.body["message"].startswith(refusal.value.param)


@pytest.mark.parametrize(
    ("kind", "body", "words"),
    [
        ("application/json", b"{}", "field named file"),
        ("multipart/form-data; boundary=b", b"--b--", "field named file"),
        (
            "multipart/form-data; boundary=b",
            b"--b\r\nContent-Disposition: form-data; name=file\r\n\r\ncut",
            "not valid",
        ),
        ("multipart/form-data; boundary=b", b"--b\r\n\r\n\r\n" * 101 + b"--b--", "100 fields"),
    ],
    ids=["json", "empty", "cut", "many"],
)
def test_a_bad_form_is_explained(client, kind, body, words):
    reply = client.raw("POST", ROUTE, body, {"Content-Type": kind})
    assert reply.status == 400
    assert words in json.load(reply)["error"]["message"]
