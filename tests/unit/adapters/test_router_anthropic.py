"""A chat completion, carried to a stand-in server of Anthropic's dialect and back."""

import openai
import pytest

from plugins.module_utils.adapters.router import ledger
from plugins.module_utils.model.chat_models import Price
from plugins.module_utils.model.routing_table import Caller
from tests.support.router import ASKED, completion, model, routing

MODEL = model("cloud/one", dialect="anthropic", price=Price(4, 10, cached=1))
CALLER = Caller("bot", [MODEL], falls_back=True, any_name=True)
USAGE = {"input_tokens": 10, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 40, "output_tokens": 5}
LOOK = {"type": "tool_use", "id": "t1", "name": "look", "input": {"at": "sky"}}
TEXT = {"type": "text", "text": "Wait."}
MESSAGE = {"id": "m", "model": "one", "content": [TEXT, LOOK], "stop_reason": "tool_use", "usage": USAGE}
MARK = {"cache_control": {"type": "ephemeral"}}


def test_a_conversation_with_tools_and_a_picture_arrives_in_its_dialect():
    call = {"id": "t1", "type": "function", "function": {"name": "look", "arguments": '{"at": "sky"}'}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "t1", "content": "Blue"},
        {"role": "user", "content": "And now?"},
    ]
    tools = [{"type": "function", "function": {"name": "look"}}]
    with routing(CALLER, {MODEL.name: MESSAGE}) as client:
        client.chat.completions.create(
            model="any", messages=messages, tools=tools, tool_choice="required", temperature=1.5, top_p=0.5, stop="."
        )
    (seen,) = client.seen
    assert (seen.path, seen.headers["Anthropic-Version"]) == ("/api/messages", "2023-06-01")
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": [{"type": "text", "text": "Blue"}]}
    assert seen.body == {
        "model": "one",
        "system": [{"type": "text", "text": "Be brief.", **MARK}],
        "messages": [
            {"role": "user", "content": [picture]},
            {"role": "assistant", "content": [LOOK]},
            {"role": "user", "content": [result, {"type": "text", "text": "And now?", **MARK}]},
        ],
        "tools": [{"name": "look", "description": "", "input_schema": {"type": "object", "properties": {}}}],
        "tool_choice": {"type": "any"},
        "max_tokens": 8192,
        "temperature": 1,
        "stop_sequences": ["."],
    }


def test_an_answer_is_the_same_whole_and_streamed_and_is_charged_with_its_cache():
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}

    rest = LOOK | {"id": "t2", "name": "rest", "input": {}}
    stream = [
        {"type": "message_start", "message": MESSAGE | {"content": [], "usage": USAGE | {"output_tokens": 1}}},
        {"type": "ping"},
        *block(0, TEXT | {"text": ""}, {"text": "Wa"}, {"text": "it."}),
        *block(1, LOOK | {"input": {}}, {"partial_json": '{"at": '}, {"partial_json": '"sky"}'}),
        *block(2, rest, {"partial_json": ""}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 5}},
        {"type": "message_stop"},
    ]
    whole = MESSAGE | {"content": [TEXT, LOOK, rest]}
    with routing(CALLER, {MODEL.name: lambda seen: stream if seen.body.get("stream") else whole}) as client:
        with client.chat.completions.stream(**ASKED, stream_options={"include_usage": True}) as streamed:
            answers = [streamed.get_final_completion(), client.chat.completions.create(**ASKED)]
        client.settle()
        used = client.router.ledger.days("bot")[ledger.today()][MODEL.name]
    for answer in answers:
        (choice,) = answer.choices
        calls = [(call.id, call.function.name, call.function.arguments) for call in choice.message.tool_calls]
        assert calls == [("t1", "look", '{"at": "sky"}'), ("t2", "rest", "{}")]
        assert (choice.message.content, choice.finish_reason, answer.usage.total_tokens) == ("Wait.", "tool_calls", 155)
    assert used.cost == pytest.approx(2 * (10 * 4 + 40 * 5 + 100 * 1 + 5 * 10) / 1e6)


def test_garbled_arguments_are_left_out_and_what_it_cannot_take_goes_to_the_next_model():
    call = {"id": "t1", "type": "function", "function": {"name": "look", "arguments": '{"at": '}}
    caller = Caller("bot", [MODEL, model("local")], falls_back=True, any_name=True)
    with routing(caller, {MODEL.name: MESSAGE, "local": completion("local")}) as client:
        client.chat.completions.create(model="any", messages=[{"role": "assistant", "tool_calls": [call]}])
        assert client.seen[0].body["messages"][0]["content"][0]["input"] == {}
        assert client.chat.completions.create(**ASKED, n=2).choices[0].message.content == "local"


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"n": 2}, "n must be 1"),
        ({"messages": [{"role": "user", "content": [{"type": "input_audio"}]}]}, "cannot be sent input_audio"),
        ({"messages": [7]}, "not in the form"),
    ],
)
def test_what_the_dialect_lacks_is_refused_by_name(more, cause):
    with routing(CALLER, {}) as client, pytest.raises(openai.BadRequestError, match=cause):
        client.chat.completions.create(**ASKED | more)
