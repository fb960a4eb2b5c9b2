"""Two real models that take turns, one of which sees."""

import base64
import contextlib
import json
import struct
import threading

import openai
import pytest
from lab.hosts import MODELS

from tests.support.machine import ON_DEBIAN_13

pytestmark = ON_DEBIAN_13
PORT = 50083
QUESTION = "What is the background color? Answer in one word."
EXTRA = {
    "talker": {"model": f"{MODELS}/chat.gguf", "context": 1024},
    "seer": {"model": f"{MODELS}/vision.gguf", "mmproj": f"{MODELS}/vision-mmproj.gguf", "context": 1024},
}


@pytest.fixture(scope="module")
def client(machine):
    machine.lab.add_models("vision.gguf", "vision-mmproj.gguf")
    with contextlib.ExitStack() as stack:
        stack.callback(machine.role, "local_llm")
        machine.role("local_llm", extra_models=EXTRA)
        url, direct = stack.enter_context(machine.tunnel(PORT)), openai.DefaultHttpxClient(trust_env=False)
        yield stack.enter_context(openai.OpenAI(base_url=f"{url}/v1", api_key="-", http_client=direct, max_retries=0))
    assert f"127.0.0.1:{PORT}" not in machine.listeners()


def loaded(machine):
    """The models whose servers are running."""
    return machine.run("ps -u $USER -o args= | grep -oP -- '^\\S*llama-server .*--alias \\K\\w+'").stdout.split()


def picture(red, green, blue):
    """A bitmap of one colour, as a URL."""
    pixels = bytes((blue, green, red)) * 64 * 64
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(pixels), 54, 40, 64, 64, 1, 24)
    return f"data:image/bmp;base64,{base64.b64encode(header + pixels).decode()}"


def ask(client, model, content, **more):
    messages = [{"role": "user", "content": content}]
    return client.chat.completions.create(model=model, messages=messages, temperature=0, **{"max_tokens": 12} | more)


def test_a_model_tells_red_from_blue_and_gives_way_to_another(machine, client):
    assert sorted(model.id for model in client.models.list()) == ["seer", "talker"]
    assert "Paris" in ask(client, "talker", "What is the capital of France?").choices[0].message.content
    assert loaded(machine) == ["talker"]
    colours = {"red": (255, 0, 0), "blue": (0, 0, 255)}
    for colour, values in colours.items():
        shown = {"type": "image_url", "image_url": {"url": picture(*values)}}
        answer = ask(client, "seer", [shown, {"type": "text", "text": QUESTION}])
        assert [word for word in colours if word in answer.choices[0].message.content.lower()] == [colour]
    assert loaded(machine) == ["seer"]
    with pytest.raises(openai.BadRequestError, match="nobody"):
        ask(client, "nobody", "Hello")
    assert "seer or talker" in machine.sh("paddock plan")
    assert machine.role("local_llm", extra_models=EXTRA).changed == 0


def test_nothing_takes_a_model_away_in_mid_answer(machine, client):
    more = {"stream": True, "max_tokens": 40, "extra_body": {"ignore_eos": True}}
    answer = ask(client, "talker", "Tell a story.", stream_options={"include_usage": True}, **more)
    next(answer)
    assert machine.status(f"127.0.0.1:{PORT}/models/unload") == 403
    found = []
    other = threading.Thread(target=lambda: found.append(machine.sh(f"curl -fsS 127.0.0.1:{PORT}/props?model=seer")))
    other.start()
    *_, last = answer
    other.join()
    assert last.usage.completion_tokens == 40
    assert json.loads(found[0])["modalities"]["vision"]
