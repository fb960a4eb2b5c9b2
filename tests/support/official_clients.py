"""Every route of the real servers, through the official clients.

Each check takes a function from a usual port to a URL. As a script, this makes them all at the usual ports, which is
where a sandbox has its grants.
"""

import math

import anthropic
import openai

QUESTION = "What is the capital of France?"
ASKED = {"model": "local-chat", "messages": [{"role": "user", "content": QUESTION}], "max_tokens": 8}
SENTENCE = "The quick brown fox jumps over the lazy dog."


def _openai(url):
    return openai.OpenAI(
        base_url=f"{url}/v1", api_key="none", max_retries=0, http_client=openai.DefaultHttpxClient(trust_env=False)
    )


def _anthropic(url):
    return anthropic.Anthropic(
        base_url=url, api_key="none", max_retries=0, http_client=anthropic.DefaultHttpxClient(trust_env=False)
    )


def _refusal(kind, call, **arguments):
    try:
        call(**arguments)
    except kind as error:
        return error.body
    raise AssertionError(f"{call} was not refused")


def chat_completions(at):
    completions = _openai(at(50080)).chat.completions
    whole = completions.create(**ASKED)
    assert "Paris" in whole.choices[0].message.content
    assert "Paris" in "".join(
        chunk.choices[0].delta.content or "" for chunk in completions.create(**ASKED, stream=True)
    )
    with completions.stream(**ASKED, stop="Paris", stream_options={"include_usage": True}) as stream:
        assert stream.get_final_completion().usage.prompt_tokens == whole.usage.prompt_tokens


def completions(at):
    create, asked = (
        _openai(at(50080)).completions.create,
        {"model": "local-chat", "prompt": "1, 2, 3,", "max_tokens": 3},
    )
    assert "4" in create(**asked).choices[0].text
    assert "4" in "".join(chunk.choices[0].text for chunk in create(**asked, stream=True))


def responses(at):
    client, asked = _openai(at(50080)).responses, {"model": "local-chat", "input": QUESTION, "max_output_tokens": 8}
    assert "Paris" in client.create(**asked).output_text
    with client.stream(**asked) as stream:
        pieces = [event.delta for event in stream if event.type == "response.output_text.delta"]
        assert "Paris" in "".join(pieces) == stream.get_final_response().output_text


def messages(at):
    client = _anthropic(at(50080)).messages
    assert "Paris" in client.create(**ASKED).content[0].text
    with client.stream(**ASKED) as stream:
        assert "Paris" in "".join(stream.text_stream) == stream.get_final_text()
    counted = client.count_tokens(model="local-chat", messages=ASKED["messages"]).input_tokens
    assert counted == _openai(at(50080)).chat.completions.create(**ASKED).usage.prompt_tokens
    body = _refusal(anthropic.BadRequestError, client.create, **ASKED, system="a " * 70_000)
    assert (body["type"], "context size" in body["error"]["message"]) == ("error", True)


def embeddings(at):
    create, asked = _openai(at(50082)).embeddings.create, {"model": "local-embedding", "input": ["a cat", "a dog"]}
    whole = create(**asked).data[1].embedding
    assert len(whole) == 384
    for more in ({}, {"encoding_format": "float"}):
        short = create(**asked, dimensions=16, **more).data[1].embedding
        assert math.dist(short, [value / math.hypot(*whole[:16]) for value in whole[:16]]) < 1e-3
    assert _refusal(openai.BadRequestError, create, **asked, dimensions=385)["param"] == "dimensions"


def rerank(at):
    body = {"model": "local-rerank", "query": QUESTION, "documents": ["Bananas are yellow.", "Paris is its capital."]}
    assert _openai(at(50086)).post("/rerank", cast_to=object, body=body)["results"][0]["index"] == 1


def audio(at):
    speech, listening = _openai(at(50095)).audio.speech, _openai(at(50090)).audio
    asked = {"model": "local-speech", "voice": "alloy", "input": SENTENCE, "response_format": "wav"}
    heard = {"model": "whisper-1", "file": ("fox.wav", speech.create(**asked).content)}
    with speech.with_streaming_response.create(**asked) as streamed:
        assert b"".join(streamed.iter_bytes()).startswith(b"RIFF")
    assert "fox" in listening.transcriptions.create(**heard, language="en").text
    assert "fox" in list(listening.transcriptions.create(**heard, language="en", stream=True))[-1].text
    assert "fox" in listening.translations.create(**heard, extra_body={"language": "en"}).text


def models(at):
    names = {50080: "local-chat", 50082: "local-embedding", 50086: "local-rerank"}
    for port, name in (names | {50090: "whisper-1", 50095: "local-speech"}).items():
        for client, missing in ((_openai(at(port)), openai), (_anthropic(at(port)), anthropic)):
            assert name in [model.id for model in client.models.list().data]
            assert client.models.retrieve(name).id == name
            assert name in str(_refusal(missing.NotFoundError, lambda c=client: c.models.retrieve("another")))


CHECKS = (chat_completions, completions, responses, messages, embeddings, rerank, audio, models)

if __name__ == "__main__":
    for check in CHECKS:
        check(lambda port: f"http://127.0.0.1:{port}")
        print(check.__name__)
