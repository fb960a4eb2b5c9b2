"""When a prompt is saved and restored, with a stand-in for llama-server's slots."""

import contextlib
import json
import shutil
import time
from types import SimpleNamespace

import pytest

from plugins.module_utils.adapters.router import saved_prompts
from plugins.module_utils.model.routing_table import Caller
from tests.support.router import completion, model, routing


class Server:
    """Its second slot takes every request."""

    def __init__(self):
        self.folder, self.seed, self.task, self.actions = None, 0, 0, []
        self.tokens, self.cached, self.intruder, self.restores = 2000, 0, False, 200

    def __call__(self, seen):
        if seen.path == "/slots":
            return json.dumps([{"id": 0}, {"id": 1, "id_task": self.task, "params": {"seed": self.seed}}])
        if seen.path.startswith("/slots/1?"):
            self.actions.append(action := seen.path.partition("=")[2])
            self.task += self.intruder
            if action == "save":
                (self.folder / seen.body["filename"]).write_text("state")
            return self.restores if action == "restore" else 200, {}
        self.seed, self.task = seen.body.get("seed"), self.task + 1
        return completion(read=self.tokens, cached=self.cached) | {"id_slot": 1}

    def start(self, model_file="a"):
        (self.folder / saved_prompts.STARTED).write_text(model_file)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=2**40))

    def serving(holder="bot", **changes):
        server = Server()
        caller = Caller(holder, [model("m", saved_by="llm", slots=2, **changes)], any_name=True)
        client = stack.enter_context(routing(caller, {"m": server}))
        server.folder = client.router.prompts / "llm"
        server.folder.mkdir(parents=True)
        server.start()

        def turn(opening="You are a bot."):
            """Return what was done to the slot."""
            server.actions = []
            client.chat.completions.create(model="m", messages=[{"role": "system", "content": opening + " " * 3000}])
            client.settle()
            time.sleep(0.02)  # A file's time is coarser than the clock's.
            return server.actions

        return server, turn

    with contextlib.ExitStack() as stack:
        yield serving


def later(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_a_prompt_is_saved_once_and_restored_once_after_a_restart_with_the_same_model(serve):
    server, turn = serve()
    assert turn() == ["save"]
    server.cached = 1990
    assert turn() == []
    server.start()
    assert [turn(), turn()] == [["restore"], []]
    server.start("another model")
    assert turn() == ["save"]


def test_it_is_restored_when_the_server_may_have_slept(serve, monkeypatch):
    server, turn = serve(idle_seconds=60)
    turn()
    server.cached = 1990
    later(monkeypatch, 61)
    assert [turn(), turn()] == [["restore"], []]


def test_one_that_grows_is_saved_again_only_after_a_while(serve, monkeypatch):
    server, turn = serve()
    turn()
    server.tokens, server.cached = 3500, 3400
    assert turn() == []
    later(monkeypatch, 601)
    assert [turn(), turn()] == [["save"], []]


def test_a_file_that_cannot_be_loaded_costs_no_answer_and_is_replaced(serve):
    server, turn = serve()
    turn()
    server.start()
    server.restores, server.cached = 400, 1990
    assert turn() == ["restore", "save"]


def test_a_slot_that_another_caller_took_meanwhile_is_not_kept(serve):
    server, turn = serve()
    server.intruder = True
    assert turn() == ["save"]
    assert [path.name for path in server.folder.iterdir()] == [saved_prompts.STARTED]


def test_only_an_assistants_latest_long_prompts_are_kept_and_only_with_room_to_spare(serve, monkeypatch):
    server, turn = serve()
    assert [turn(opening) for opening in "abcde"] == [["save"]] * 5
    assert len(list(server.folder.glob("bot.*.bin"))) == saved_prompts.KEPT
    server.tokens = 900
    assert turn("short") == []
    assert serve(holder="")[1]() == []
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=2**30))
    assert serve()[1]() == []
