"""Slow builds are named, and `_source: build` cures them."""

import json
import re

import pytest

from tests.support import cards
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


@ON_DEBIAN_12
@pytest.mark.thorough
@pytest.mark.parametrize(
    ("role", "backend", "card", "nodes"),
    [
        ("local_llm", "cuda", cards.nvidia(24576), ("nvidia0", "nvidiactl", "nvidia-uvm")),
        ("local_speech_to_text", "vulkan", cards.amd(), ("dri/renderD128",)),
    ],
    ids=["cuda", "vulkan"],
)
def test_a_build_for_a_card_compiles_and_writes_a_token(machine, role, backend, card, nodes):
    """CUDA takes over an hour. The card is a stand-in, and zlib is one for libcuda, so the card check has to fail."""
    driver = "/usr/lib/$(uname -m)-linux-gnu/libcuda.so.1"
    machine.as_root(f"ln -s libz.so.1 {driver}")
    try:
        with cards.fitted(machine, card, nodes):
            output = " ".join(machine.play_role(role, source="build", backend=backend, check=False).output.split())
        assert re.search(rf"The {backend} build for \S+ does not see the card", output), output[-3000:]
        assert re.search(r"compiling: \d+ of \d+ files", output)
        machine.sh(f"ls .local/share/paddock/programs/*/bin/libggml-{backend}.so")
    finally:
        machine.as_root(f"rm {driver}")
        built = "find . -maxdepth 2 -name built.json -printf '%h\\n'"
        machine.sh(f"cd .local/share/paddock/programs; {built} | xargs rm -rf *-toolkit-*")
