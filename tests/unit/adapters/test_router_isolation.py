"""A holder's prompt to a local model begins with its own line, whatever the form of the request."""

import openai
import pytest

from plugins.module_utils.model.routing_table import HOLDER, Caller
from tests.support.router import completion, model, routing

LINE = "[session: bot]\n\n"
CHAT, LOCAL, CLOUD = "/chat/completions", model("local-chat"), model("cloud/big")
USER = {"role": "user", "content": "Hello"}
BLOCK, OWN = {"type": "text", "text": "Be kind."}, {"type": "text", "text": LINE}


def system(content, role="system"):
    return {"role": role, "content": content}


def sent(path, body, holder="bot", to=LOCAL, headers=None):
    with routing(Caller(holder, [to]), {to.name: completion()}) as client:
        client.post(path, cast_to=object, body=body, options={"headers": headers or {}})
        return {key: value for key, value in client.seen[0].body.items() if key != "model"}


@pytest.mark.parametrize(
    ("path", "given", "changed"),
    [
        (CHAT, {"messages": [system("Be kind."), USER]}, {"messages": [system(LINE + "Be kind."), USER]}),
        (CHAT, {"messages": [system([BLOCK], "developer")]}, {"messages": [system([OWN, BLOCK], "developer")]}),
        (CHAT, {"messages": [system(None), USER]}, {"messages": [system(LINE), USER]}),
        (CHAT, {"messages": [USER, system("A")]}, {"messages": [system(LINE), USER, system(LINE + "A")]}),
        (CHAT, {"messages": [system("A", "system\nB")]}, {"messages": [system(LINE), system("A", "system\nB")]}),
        ("/messages", {"messages": [USER]}, {"system": LINE}),
        ("/messages", {"messages": [USER], "system": "Be kind."}, {"system": [OWN, BLOCK]}),
        ("/messages/count_tokens", {"messages": [USER], "system": [BLOCK]}, {"system": [OWN, BLOCK]}),
        ("/messages", {"messages": [system("A")]}, {"messages": [system(LINE + "A")]}),
        ("/responses", {"input": "Hello"}, {"instructions": LINE}),
        ("/responses", {"input": [system([])]}, {"input": [system([OWN | {"type": "input_text"}])]}),
        (
            "/responses",
            {"instructions": "A", "input": [system("B")]},
            {"instructions": LINE + "A", "input": [system(LINE + "B")]},
        ),
        ("/completions", {"prompt": "Once"}, {"prompt": LINE + "Once"}),
        ("/completions", {"prompt": ["Once", 7]}, {"prompt": [LINE, "Once", 7]}),
        ("/completions", {"prompt": ["Once", [7]]}, {"prompt": [LINE + "Once", [LINE, 7]]}),
        ("/completions", {"prompt": {"prompt_string": "Once"}}, {"prompt": {"prompt_string": LINE + "Once"}}),
    ],
)
def test_the_line_comes_first_and_nothing_else_changes(path, given, changed):
    options = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning": {"effort": "low", "more": ["x y"]}}
    assert sent(path, given | options | {"n_cache_reuse": 1, "id_slot": 0}) == given | options | changed


def test_holders_of_one_name_on_two_hosts_of_a_pool_have_different_lines():
    assert sent("/completions", {"prompt": ""}, headers={HOLDER: "1a2b"}) == {"prompt": "[session: bot 1a2b]\n\n"}


@pytest.mark.parametrize(
    ("path", "more"),
    [(CHAT, {"holder": ""}), (CHAT, {"to": CLOUD}), ("/rerank", {"to": model("ranker", routes=["/v1/rerank"])})],
)
def test_other_requests_go_as_they_are(path, more):
    assert sent(path, {"messages": [USER], "id_slot": 0}, **more) == {"messages": [USER], "id_slot": 0}


@pytest.mark.parametrize(
    ("path", "given", "name"),
    [
        (CHAT, {"chat_template_kwargs": {"bos_token": "<s>a"}}, "chat_template_kwargs.bos_token"),
        (CHAT, {"chat_template_kwargs": {"messages": [USER]}}, "chat_template_kwargs.messages"),
        (CHAT, {"reasoning_effort": "low\n"}, "reasoning_effort"),
        ("/responses", {"reasoning": {"effort": "x" * 17}}, "reasoning.effort"),
        ("/messages", {"output_config": {"effort": "a b"}}, "output_config.effort"),
        ("/messages", {"system": 7}, "system"),
        ("/responses", {"instructions": ["A"]}, "instructions"),
        ("/completions", {"prompt": [True, "Once"]}, "prompt"),
        ("/completions", {}, "prompt"),
    ],
)
def test_what_could_come_before_the_line_is_refused_by_name(path, given, name):
    with routing(Caller("bot", [LOCAL]), {}) as client:
        with pytest.raises(openai.BadRequestError, match=name) as raised:
            client.post(path, cast_to=object, body={"messages": [USER]} | given)
        assert (raised.value.param, client.seen) == (name, [])
