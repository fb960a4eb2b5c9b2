import json

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.assistant import Ask
from plugins.module_utils.service import assistant_client

HOW = Ask("api", "TOKEN", failures=["Error:"])


def body(content):
    return json.dumps({"choices": [{"message": {"content": content}}]}).encode()


def test_an_answer_may_mention_an_error():
    assert assistant_client.reply(200, body(" It prints Error: 1\n"), HOW) == "It prints Error: 1"


@pytest.mark.parametrize(
    ("status", "reply"),
    [(200, body("Error: down")), (200, body(" ")), (200, body(None)), (200, b"<"), (500, body("a"))],
)
def test_a_failure_is_no_answer(status, reply):
    with pytest.raises(PaddockError):
        assistant_client.reply(status, reply, HOW)
