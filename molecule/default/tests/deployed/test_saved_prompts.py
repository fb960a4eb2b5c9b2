"""The real chat server reads no assistant's prompt twice. `make bench` has the times."""

import json
import shlex

import pytest

from tests.support.background import eventually

ASSISTANTS = ("nanobot", "hermes", "probe")
FOLDER = ".local/state/paddock/prompts/local-llm-ggml"
# The shortest that are saved, since this build reads slowly.
TOKENS = 1040


def turn(machine, assistant, question):
    """Return the share of the prompt that the server had to read."""
    system = {"role": "system", "content": f"You are {assistant}." + " one two" * (TOKENS // 2)}
    body = json.dumps({"messages": [system, {"role": "user", "content": question}], "max_tokens": 1})
    answer = machine.sh(f"{assistant}-ctl exec -- curl -fsS -d {shlex.quote(body)} 127.0.0.1:50080/v1/chat/completions")
    timings = json.loads(answer)["timings"]
    return timings["prompt_n"] / (timings["prompt_n"] + timings["cache_n"])


def saved(machine):
    return {name.partition(".")[0] for name in machine.sh(f"ls {FOLDER}").split() if name.endswith(".bin")}


def test_three_assistants_on_one_slot_keep_their_prompts_through_turns_and_a_restart(probed):
    probed.probe()
    probed.sh(f"rm -f {FOLDER}/*.bin")
    assert min(turn(probed, name, "First?") for name in ASSISTANTS) > 0.9
    assert max(turn(probed, name, "Second?") for name in ASSISTANTS) < 0.05
    eventually(lambda: saved(probed) >= {*ASSISTANTS})
    probed.sh("local-llm-ggml-ctl restart")
    assert max(turn(probed, name, question) for question in ("Third?", "Fourth?") for name in ASSISTANTS) < 0.05
    assert probed.sh(f"nanobot-ctl exec -- sh -c 'ls -d /run/paddock/prompts \"$1\" || true' sh ~/{FOLDER}") == ""
    probed.sh("paddock purge --yes probe")
    assert saved(probed) & {*ASSISTANTS} == {"nanobot", "hermes"}


@pytest.mark.parametrize("inside", ["", "hermes-ctl exec --"])
def test_no_caller_can_save_restore_or_erase_a_slot(machine, inside):
    post = f"""{inside} curl -s --path-as-is -o /dev/null -w '%{{http_code}} ' -d '{{"filename": "stolen.bin"}}'"""
    post += " -H 'X-Paddock-Target: chat' -H 'X-Paddock-Caller: hermes.chat'"
    paths = ("/slots/0", "/%73lots/0", "/slots%2F0", "/v1/models/../../slots/0")
    ports = (50080,) if inside else (50080, 11400)
    tries = (f"{post} '127.0.0.1:{port}{path}?action=save'" for port in ports for path in paths)
    assert set(machine.sh("; ".join(tries)).split()) <= {"403", "404"}
    assert "stolen" not in machine.sh(f"ls {FOLDER}")


@pytest.mark.thorough
def test_a_prompt_outlasts_the_servers_sleep(machine):
    machine.role("local_llm", idle_seconds=3)
    try:
        turn(machine, "nanobot", "Before?")
        eventually(lambda: json.loads(machine.sh("curl -fsS 127.0.0.1:50080/props"))["is_sleeping"])
        assert turn(machine, "nanobot", "After?") < 0.05
    finally:
        machine.role("local_llm")
