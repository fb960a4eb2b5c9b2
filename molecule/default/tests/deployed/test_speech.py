"""The adapters before the real whisper-server and Piper. test_inference.py has the round trip, on both releases."""

import json

import pytest

from tests.support.background import eventually
from tests.support.machine import ON_DEBIAN_13

pytestmark = ON_DEBIAN_13
HEAR, SPEAK = "127.0.0.1:50090/v1/audio/transcriptions", "127.0.0.1:50095/v1/audio/speech"


@pytest.fixture
def clip(machine):
    """An M4A, in which ffmpeg has to seek."""
    request = json.dumps({"input": "The quick brown fox jumps over the lazy dog."})
    machine.sh(f"curl -fsS -d '{request}' {SPEAK} -o clip.mp3; ffmpeg -nostdin -v error -y -i clip.mp3 clip.m4a")
    yield "-F file=@clip.m4a"
    machine.sh("rm clip.mp3 clip.m4a")


def test_a_failure_leaves_nothing_in_force_and_words_have_their_times(machine, clip):
    # whisper-server has taken up every field by the time that it finds too many decoders.
    failing = "-F best_of=99 -F language=de -F translate=true"
    assert "failed to process" in json.loads(machine.sh(f"curl -sS {clip} {failing} {HEAR}"))["error"]["message"]
    timed = "-F response_format=verbose_json -F 'timestamp_granularities[]=word' -F no_language_probabilities=true"
    reply = json.loads(machine.sh(f"curl -fsS {clip} {timed} {HEAR}"))
    assert (reply["task"], reply["language"]) == ("transcribe", "english")
    starts = {word["word"].lower(): word["start"] for word in reply["words"]}
    assert 0 <= starts["brown"] < starts["lazy"] < reply["duration"]


def test_what_has_no_sound_is_refused_and_then_the_adapters_leave_memory(machine):
    before = machine.pids()
    silent = "ffmpeg -nostdin -v error -f lavfi -i anullsrc -t 0 -f wav -"
    refusal = json.loads(machine.sh(f"{silent} | curl -sS -F file=@- -F response_format=verbose_json {HEAR}"))
    assert refusal["error"]["code"] == "audio_too_short"
    refusal = json.loads(machine.sh(f"""curl -sS -d '{{"input": "---"}}' {SPEAK}"""))
    assert (refusal["error"]["param"], refusal["error"]["type"]) == ("input", "invalid_request_error")
    adapters = "pgrep -fc 'run.py adapters[.](speech|transcription) '"
    eventually(lambda: machine.run(adapters).stdout.strip() == "0")
    assert machine.pids() == before
