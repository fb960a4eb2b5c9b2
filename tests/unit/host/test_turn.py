import json

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.host import turn
from plugins.module_utils.model.assistant import Ask

HOW = Ask("api", "TOKEN", failures=["Error:"])


def body(content):
    return json.dumps({"choices": [{"message": {"content": content}}]}).encode()


def test_an_answer_may_mention_an_error():
    assert turn.reply(200, body(" It prints Error: 1\n"), HOW) == "It prints Error: 1"


@pytest.mark.parametrize(
    ("status", "reply"),
    [(200, body("Error: down")), (200, body(" ")), (200, body(None)), (200, b"<"), (500, body("a"))],
)
def test_a_failure_is_no_answer(status, reply):
    with pytest.raises(PaddockError):
        turn.reply(status, reply, HOW)
