"""The five real servers, through the official OpenAI client."""

import contextlib
import io
import json
import math
import wave

import openai
import pytest

from tests.support.background import eventually
from tests.support.machine import ON_DEBIAN_12, ON_DEBIAN_13

SENTENCE = "The quick brown fox jumps over the lazy dog."
CHAT = "/srv/small-models/chat.gguf"
# The small model's own template has no tools, and it needs an example before it calls one.
TEMPLATE = """\
{% if tools %}<|im_start|>system
Functions: {{ tools | map(attribute='function') | list | tojson }}<|im_end|>
{% endif %}{% for turn in messages %}<|im_start|>{{ turn.role }}
{{ turn.content or '' }}{% for call in turn.tool_calls or [] %}<tool_call>\
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>\
{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


@pytest.fixture
def client(machine):
    with contextlib.ExitStack() as stack:

        def to(port):
            url = stack.enter_context(machine.tunnel(port))
            direct = openai.DefaultHttpxClient(trust_env=False)
            return openai.OpenAI(base_url=f"{url}/v1", api_key="local", max_retries=0, http_client=direct)

        yield to


def words(count):
    """Each is one token."""
    return " ".join(["one", "two"] * (count // 2))


def test_chat_whole_and_streamed(client):
    question = [{"role": "user", "content": "What is the capital of France?"}]
    request = {"model": "local-chat", "messages": question, "temperature": 0, "max_tokens": 9}
    completions = client(50080).chat.completions
    assert "Paris" in completions.create(**request).choices[0].message.content
    pieces = [chunk.choices[0].delta.content or "" for chunk in completions.create(**request, stream=True)]
    assert "Paris" in "".join(pieces)
    assert len(pieces) > 3


def test_embeddings_put_like_with_like(client):
    texts = ["The cat sleeps on the sofa.", "A kitten is napping.", "Interest rates rose."]
    cat, kitten, rates = (item.embedding for item in client(50082).embeddings.create(model="e", input=texts).data)
    assert math.dist(cat, kitten) < math.dist(cat, rates) - 0.2


def test_an_input_works_up_to_the_context_and_is_explained_beyond_it(client):
    embeddings = client(50082).embeddings
    assert embeddings.create(model="e", input=words(510)).usage.prompt_tokens == 512
    with pytest.raises(openai.BadRequestError, match="longer than the context of 512 tokens"):
        embeddings.create(model="e", input=words(3000))
    with pytest.raises(openai.BadRequestError, match="longer than the context of 512 tokens"):
        client(50086).post("/rerank", cast_to=object, body={"query": "a", "documents": [words(3000)]})


@ON_DEBIAN_12
@pytest.mark.thorough
def test_a_long_input_is_embedded_by_a_model_that_allows_it_once_the_change_is_confirmed(machine, client):
    change = {"model": CHAT, "pooling": "mean", "context": 3072}
    assert "local_embedding_confirm_change=true" in machine.role("local_embedding", check=False, **change).message
    machine.role("local_embedding", confirm_change=True, **change)
    try:
        answer = client(50082).embeddings.create(model="e", input=words(3000))
    finally:
        machine.role("local_embedding", confirm_change=True)
    assert (answer.usage.prompt_tokens, len(answer.data[0].embedding)) == (3000, 576)
    assert machine.role("local_embedding").changed == 0


def test_rerank_puts_the_right_document_first(client):
    documents = ["Bananas are yellow.", "Berlin is in Germany.", "Paris is the capital of France.", "It rains."]
    body = {"query": "What is the capital of France?", "documents": documents}
    assert client(50086).post("/rerank", cast_to=object, body=body)["results"][0]["index"] == 2


def test_speech_as_ogg_opus_is_transcribed_to_its_key_words(client):
    spoken = client(50095).audio.speech.create(model="tts-1", voice="alloy", input=SENTENCE, response_format="opus")
    assert spoken.content.startswith(b"OggS")
    assert b"OpusHead" in spoken.content[:64]
    heard = client(50090).audio.transcriptions.create(model="whisper-1", file=("note.ogg", spoken.content)).text
    assert sum(word in heard.lower() for word in ("quick", "brown", "fox", "lazy", "dog")) >= 4, heard


@ON_DEBIAN_12
@pytest.mark.thorough
def test_the_spoken_language_is_detected(machine):
    machine.as_root("apt-get install -y --no-install-recommends espeak-ng")
    machine.sh("espeak-ng -s 140 -v de -w german.wav 'Guten Morgen, ich habe heute leider keine Zeit.'")
    request = "curl -fsS -F file=@german.wav 127.0.0.1:50090/v1/audio/transcriptions"
    assert "keine Zeit" in machine.sh(request)
    assert "keine Zeit" not in machine.sh(f"{request} -F language=en")


def test_speech_formats_and_speed(client):
    def say(**options):
        return client(50095).audio.speech.create(model="tts-1", voice="nova", input=SENTENCE, **options).content

    def seconds(sound):
        with wave.open(io.BytesIO(sound)) as file:
            return file.getnframes() / file.getframerate()

    assert say().startswith(b"ID3")
    assert say(response_format="wav") == say(response_format="wav"), "Tests that listen to it would fail by chance."
    assert 2 < seconds(say(response_format="wav")) < 4
    assert 2 < len(say(response_format="pcm")) / 48000 < 4
    assert 8 < seconds(say(response_format="wav", speed=0.25)) < 16


def test_whispers_load_route_is_out_of_reach_and_its_errors_are_errors(machine, client):
    before = machine.pids()
    for path in ("/load", "//load", "/%6coad", "/v1/audio/transcriptions/../../../load"):
        status = "curl -s --path-as-is -o /dev/null -w '%{http_code}' -F model=/etc/os-release"
        assert machine.sh(f"{status} 127.0.0.1:50090{path}") == "404"
    with pytest.raises(openai.BadRequestError, match="audio could not be read"):
        client(50090).audio.transcriptions.create(model="whisper-1", file=("note.ogg", b"not audio"))
    assert machine.pids() == before


def test_a_server_that_answers_and_cannot_do_its_job_fails_the_deployment(machine):
    before = machine.snapshot()[0]
    play = machine.role("local_rerank", check=False, model="/srv/small-models/embedding.gguf")
    assert "local-rerank did not come up" in play.message
    assert machine.snapshot()[0] == before
    machine.sh("local-rerank-ctl status")


@ON_DEBIAN_13
@pytest.mark.thorough
def test_tool_calls_the_side_model_metrics_and_idle_sleep(machine, client):
    machine.write("tools.jinja", TEMPLATE)
    city = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    example = {"id": "1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": "Rome"}'}}
    messages = [
        {"role": "user", "content": "What is the weather in Rome?"},
        {"role": "assistant", "tool_calls": [example]},
        {"role": "tool", "tool_call_id": "1", "content": "Sunny"},
        {"role": "user", "content": "What is the weather in Paris?"},
    ]
    tools = [{"type": "function", "function": {"name": "get_weather", "parameters": city}}]
    try:
        play = machine.role("local_llm", chat_template="~/tools.jinja", side_model=CHAT, idle_seconds=2)
        assert "local-llm-ggml has a chat template without" not in play.output
        answer = client(50080).chat.completions.create(
            model="local-chat", messages=messages, tools=tools, temperature=0, max_tokens=40
        )
        assert json.loads(answer.choices[0].message.tool_calls[0].function.arguments) == {"city": "Paris"}
        assert "llamacpp:tokens_predicted_total" in machine.sh("curl -fsS 127.0.0.1:50080/metrics")
        side = client(50081).chat.completions.create(model="local-side", messages=messages[:1], max_tokens=2)
        assert (side.model, side.usage.completion_tokens) == ("local-side", 2)
        eventually(lambda: json.loads(machine.sh("curl -fsS 127.0.0.1:50080/props"))["is_sleeping"])
        machine.sh("paddock status")
        removal = {"paddock_uninstall": "local_llm nanobot hermes librefang"}
        plan = machine.play(removal, "--check", "--diff", playbook="playbooks/uninstall.yml").output
        assert "plan: remove local-llm-side" in plan
    finally:
        assert "without tool support" in machine.role("local_llm").output
    assert "127.0.0.1:50081" not in machine.listeners()
