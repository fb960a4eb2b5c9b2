"""Slow builds are named, and `_source: build` cures them."""

import json

import pytest

from tests.support.machine import ON_DEBIAN_12, ON_DEBIAN_13

ROLES = ("local_llm", "local_embedding", "local_rerank", "local_speech_to_text")


def slow(machine):
    return json.loads(machine.sh("paddock doctor --json"))["slow"]


@ON_DEBIAN_13
def test_conda_forges_builds_are_named_as_slow_by_a_run_and_by_doctor(machine):
    llama, whisper = sorted(slow(machine), key=lambda found: found["problem"])
    assert "AVX2" in llama["problem"]
    assert "whisper-server of local-speech-to-text" in whisper["problem"]
    assert all(f"{role}_source: build" in llama["cure"] + whisper["cure"] for role in ROLES)
    assert f"Cure: {whisper['cure']}" in machine.sh("paddock doctor")
    assert whisper["cure"] in " ".join(machine.play_role("local_speech_to_text").output.split())


@ON_DEBIAN_12
@pytest.mark.thorough
def test_both_programs_are_compiled_once_and_put_into_service(machine):
    """This takes many minutes. A service is up only once it has answered a real request."""
    built = {f"{role}_source": "build" for role in ROLES}
    try:
        machine.play(built)
        assert slow(machine) == []
        records = machine.sh("ls .local/share/paddock/programs/*/built.json").splitlines()
        assert [path.split("/")[-2].rsplit("-", 2)[0] for path in records] == ["llama-server", "whisper-server"]
        assert "Paris" in machine.sh("paddock ask nanobot 'What is the capital of France?'")
        assert machine.deploy(built).changed == 0
    finally:
        machine.deploy()
