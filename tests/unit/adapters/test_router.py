"""Which model answers, what is counted, and what a budget stops."""

import errno
import select
import socket
import threading

import openai
import pytest

from plugins.module_utils import files
from plugins.module_utils.adapters.router import ledger
from plugins.module_utils.adapters.router.slots import Slots
from plugins.module_utils.model.chat_models import DailyBudget, Price
from plugins.module_utils.model.routing_table import ADD_KEY, Caller
from plugins.module_utils.model.usage import Usage
from tests.support.background import eventually
from tests.support.router import ASKED, completion, model, routing

CLOUD, LOCAL = model("cloud/big/v2", price=Price(2, 10, cached=1)), model("local-chat")
BOTH = {CLOUD.name: completion("cloud"), LOCAL.name: completion("local")}
PIECE = {"choices": [{"index": 0, "delta": {"content": "Hi"}}]}


def listing(*models, **budget):
    return Caller("bot", list(models), falls_back=True, any_name=True, budget=DailyBudget(**budget))


def answer(client, **more):
    said = client.chat.completions.create(**ASKED | more).choices[0].message.content
    client.settle()
    return said


def used(client):
    client.settle()
    return client.router.ledger.days("bot").get(ledger.today(), {})


def test_the_first_model_answers_under_its_own_name_and_is_counted_at_its_price():
    with routing(listing(CLOUD, LOCAL), BOTH | {CLOUD.name: completion("cloud", cached=40)}) as client:
        assert answer(client) == "cloud"
        (seen,) = client.seen
        assert (seen.path, seen.body["model"]) == ("/api/chat/completions", "big/v2")
        assert used(client) == {CLOUD.name: Usage(1, 100, 40, 10, pytest.approx((60 * 2 + 40 + 10 * 10) / 1e6))}


@pytest.mark.parametrize(
    "failure", [(status, {}) for status in (301, 401, 404, 429, 500, 503)] + ["<html>", [], [{"error": "Overloaded."}]]
)
def test_a_model_that_fails_is_followed_by_the_next_and_costs_nothing(failure):
    with routing(listing(CLOUD, LOCAL), BOTH | {CLOUD.name: failure}) as client:
        assert answer(client) == "local"
        assert list(used(client)) == [LOCAL.name]


def test_a_request_that_is_at_fault_goes_no_further_and_keeps_the_servers_details():
    refusal = (400, {"error": {"message": "Too long.", "type": "exceed_context_size_error", "n_ctx": 9}})
    with routing(listing(LOCAL, CLOUD), BOTH | {LOCAL.name: refusal}) as client:
        with pytest.raises(openai.BadRequestError) as raised:
            answer(client)
        assert refusal[1]["error"].items() <= raised.value.body.items()
        assert len(client.seen) == 1


def test_a_server_that_cannot_be_reached_is_tried_last_for_a_while():
    answers = BOTH | {CLOUD.name: (502, {})}
    with routing(listing(CLOUD, LOCAL), answers) as client:
        assert [answer(client), answer(client)] == ["local", "local"]
        assert [seen.target for seen in client.seen] == [CLOUD.name, LOCAL.name, LOCAL.name]
        answers |= {CLOUD.name: BOTH[CLOUD.name], LOCAL.name: (500, {})}
        assert answer(client) == "cloud"


def test_when_none_answers_the_error_names_each():
    answers = {CLOUD.name: (429, {"error": "Slow down."}), LOCAL.name: (503, {"error": {"message": "Loading."}})}
    with routing(listing(CLOUD, LOCAL), answers) as client, pytest.raises(openai.RateLimitError) as raised:
        answer(client)
    assert raised.value.body["message"] == "No model could answer. cloud/big/v2: Slow down. local-chat: Loading."


def test_a_name_picks_among_the_callers_own_models_and_never_any_other():
    with routing(listing(CLOUD, LOCAL), BOTH) as client:
        assert answer(client, model="local-chat") == "local"
        assert [found.id for found in client.models.list()] == ["paddock-chat", CLOUD.name, LOCAL.name]
        assert client.models.retrieve(CLOUD.name).context_length == 4096
    with routing(listing(LOCAL), BOTH) as client:
        assert answer(client, model=CLOUD.name) == "local"


def test_a_caller_on_the_host_names_its_model_brings_its_own_key_and_is_not_counted():
    with routing(Caller("", [LOCAL, model("coder")]), BOTH | {"coder": (503, {})}) as client:
        with pytest.raises(openai.NotFoundError, match="Choose from: local-chat, coder"):
            answer(client)
        with pytest.raises(openai.InternalServerError):
            answer(client, model="coder")
        assert answer(client, model="local-chat") == "local"
        assert [(seen.headers["Authorization"], seen.headers[ADD_KEY]) for seen in client.seen] == [
            ("Bearer own", None)
        ] * 2
        assert client.router.ledger.holders() == []


@pytest.mark.parametrize("asks", [False, True])
def test_a_stream_is_counted_and_shows_the_count_only_to_a_client_that_asks(asks):
    stream = [PIECE, {"choices": [], "usage": completion()["usage"]}, "[DONE]"]
    with routing(listing(LOCAL), {LOCAL.name: stream}) as client:
        more = {"stream_options": {"include_usage": True}} if asks else {}
        assert len(list(client.chat.completions.create(**ASKED, stream=True, **more))) == 1 + asks
        assert client.seen[0].body["stream_options"] == {"include_usage": True}
        assert used(client) == {LOCAL.name: Usage(1, 100, 0, 10)}


@pytest.mark.parametrize("rest", [[], ["[DONE]"], [{"choices": [], "usage": {}, "timings": {"cache_n": 7}}, "[DONE]"]])
def test_the_end_of_an_answer_has_the_servers_timings_as_if_no_count_had_been_asked_for(rest):
    end = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
    with routing(listing(LOCAL), {LOCAL.name: [PIECE, end, *rest]}) as client:
        chunks = [chunk.to_dict() for chunk in client.chat.completions.create(**ASKED, stream=True)]
    assert chunks == [PIECE, end | ({"timings": {"cache_n": 7}} if len(rest) == 2 else {})]


def test_a_caller_that_hangs_up_frees_the_server_and_is_still_charged():
    freed = threading.Event()

    def endless(seen):
        yield from [PIECE] * 3
        if select.select([seen.handler.connection], [], [], 30)[0]:
            freed.set()

    with routing(listing(CLOUD, LOCAL), {CLOUD.name: endless}) as client:
        with client.chat.completions.create(**ASKED, stream=True) as stream:
            assert [next(stream).choices[0].delta.content for _ in range(3)] == ["Hi"] * 3
        assert freed.wait(30)
        found = used(client)[CLOUD.name]
        assert (found.output, found.estimated, found.input > 10, len(client.seen)) == (3, 1, True, 1)


def test_a_stream_that_the_server_cuts_short_is_an_error_and_is_still_charged():
    with routing(listing(CLOUD, LOCAL), {CLOUD.name: [PIECE] * 20}) as client:
        with pytest.raises(Exception, match=r"incomplete chunked read|Connection error"):
            list(client.chat.completions.create(**ASKED, stream=True))
        assert (used(client)[CLOUD.name].output, used(client)[CLOUD.name].estimated) == (20, 1)


def test_a_client_that_hangs_up_at_the_last_event_has_the_servers_own_count():
    def lingering(seen):
        yield from [PIECE, {"choices": [], "usage": completion()["usage"]}, "[DONE]"]
        select.select([seen.handler.connection], [], [], 30)

    with routing(listing(LOCAL), {LOCAL.name: lingering}) as client:
        with client.chat.completions.with_streaming_response.create(**ASKED, stream=True) as stream:
            assert "data: [DONE]" in stream.iter_lines()
        assert used(client) == {LOCAL.name: Usage(1, 100, 0, 10)}


def test_a_whole_answer_that_is_given_up_on_counts_as_its_limit():
    def silent(seen):
        select.select([seen.handler.connection], [], [], 30)
        return {}

    with routing(listing(CLOUD), {CLOUD.name: silent}) as client:
        with socket.create_connection((client.base_url.host, client.base_url.port)) as caller:
            body = b'{"max_tokens": 800}'
            caller.sendall(b"POST /v1/chat/completions HTTP/1.1\r\nX-Paddock-Caller: own\r\n")
            caller.sendall(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            eventually(lambda: client.seen)
        assert used(client)[CLOUD.name].output == 800


def test_no_key_of_a_request_chooses_another_model_of_an_api():
    with routing(listing(CLOUD), BOTH) as client:
        answer(client, extra_body={"Model": "dear", "models": ["dear"], "STREAM": True, "top_k": 1})
        assert client.seen[0].body == ASKED | {"model": "big/v2", "top_k": 1}


def test_a_budget_holds_on_a_full_disk_and_against_a_batch(monkeypatch):
    def full(*_arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "write", full)
    with routing(listing(LOCAL, tokens=200), BOTH) as client:
        with pytest.raises(openai.BadRequestError, match="one prompt and one answer"):
            client.completions.create(model="any", prompt=["a", "b"])
        assert [answer(client), answer(client)] == ["local", "local"]
        with pytest.raises(openai.PermissionDeniedError):
            answer(client)


def test_past_its_cost_only_free_models_answer():
    with routing(listing(CLOUD, LOCAL, cost=0.0005), BOTH) as client:
        assert [answer(client) for _ in range(4)] == ["cloud", "cloud", "local", "local"]


def test_tokens_are_counted_for_all_apis_together_and_for_the_local_models_until_midnight(monkeypatch):
    with routing(listing(CLOUD, model("other/one"), LOCAL, tokens=200), BOTH) as client:
        assert [answer(client) for _ in range(4)] == ["cloud", "cloud", "local", "local"]
        client.router.ledger = ledger.Ledger(client.router.ledger.folder)  # As after a restart.
        with pytest.raises(openai.APIStatusError, match=r"of 200 tokens is used up\. Raise bot_budget,") as raised:
            answer(client)
        assert raised.value.status_code == 403
        monkeypatch.setattr(ledger, "today", lambda: "2100-01-01")
        assert answer(client) == "cloud"


def test_a_damaged_record_is_kept_and_stops_only_an_assistant_with_a_budget():
    for budget in ({}, {"tokens": 5}):
        with routing(listing(LOCAL, **budget), BOTH) as client:
            client.router.ledger.folder.mkdir()
            (record := client.router.ledger.folder / "bot.json").write_text("{")
            if budget:
                with pytest.raises(openai.InternalServerError, match=r"usage/bot\.json.* Delete it"):
                    answer(client)
            else:
                assert answer(client) == "local"
            assert record.read_text() == "{"


@pytest.mark.parametrize("body", [b"[]", b"{", b"[" * 100_000, b"\xff"])
def test_a_body_that_is_no_json_object_is_refused(body):
    with routing(listing(LOCAL), BOTH) as client, pytest.raises(openai.BadRequestError, match="JSON object"):
        client.post("/chat/completions", cast_to=object, content=body)


def test_responses_of_a_local_server_get_what_the_official_client_needs():
    """The events are in the form of llama-server's build 9222."""
    call = {"type": "function_call", "call_id": "fc_1", "name": "look", "arguments": ""}
    text = {"id": "m", "type": "message", "content": []}
    stream = [
        {"type": "response.output_item.added", "item": text},
        {"type": "response.content_part.added", "item_id": "m", "part": {"type": "output_text", "text": ""}},
        {"type": "response.output_text.delta", "item_id": "m", "delta": "Hi"},
        {"type": "response.output_item.added", "item": call},
        {"type": "response.function_call_arguments.delta", "item_id": "fc_1", "delta": "{}"},
        {
            "type": "response.completed",
            "response": {"output": [text, call], "usage": {"input_tokens": 7, "output_tokens": 2}},
        },
    ]
    with routing(listing(LOCAL), {LOCAL.name: stream}) as client:
        with client.responses.stream(model="any", input="Hello") as events:
            assert [event.snapshot for event in events if event.type.endswith(".delta")] == ["Hi", "{}"]
        assert used(client) == {LOCAL.name: Usage(1, 7, 0, 2)}


def test_slots_go_to_requests_in_turn_and_one_that_has_left_gives_up_its_place():
    slots, order = Slots(), []

    def take(name):
        try:
            with slots.one_of(1, lambda: name == "left"):
                order.append(name)
        except ConnectionAbortedError:
            order.append("gave up")

    with slots.one_of(1, bool):
        for number, name in enumerate("abc", 2):
            threading.Thread(target=take, args=(name,)).start()
            eventually(lambda number=number: len(slots.line) == number)
        take("left")
    eventually(lambda: not slots.line)
    assert order == ["gave up", *"abc"]
