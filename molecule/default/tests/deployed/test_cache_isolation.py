"""An assistant that guesses another's prompt, and guesses right, gains nothing from the real chat server's cache."""

import json
import secrets
import shlex

import pytest

CHAT = "/v1/chat/completions"
USER = {"role": "user", "content": "Hello"}
# Each is a token. The template's opening and two holders' lines together have fewer.
DIGITS = 40
# Each is given the text that the other's system prompt has in the server. The template is ChatML.
GUESSES = {
    "chat": (CHAT, lambda text: {"messages": [{"role": "system", "content": text}, USER]}),
    "raw": ("/v1/completions", lambda text: {"prompt": f"<|im_start|>system\n{text}<|im_end|>"}),
    "responses": ("/v1/responses", lambda text: {"instructions": text, "input": "Hello", "max_output_tokens": 1}),
    "messages": ("/v1/messages", lambda text: {"system": text, "messages": [USER]}),
}
QUICK = ("chat", "raw")


def cached(machine, inside, path, request):
    body = shlex.quote(json.dumps(request | {"max_tokens": 1}))
    usage = json.loads(machine.sh(f"{inside} curl -fsS -d {body} 127.0.0.1:50080{path}"))["usage"]
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    return details["cached_tokens"] if details else usage["cache_read_input_tokens"]


@pytest.mark.parametrize(
    "way", [way if way in QUICK else pytest.param(way, marks=pytest.mark.thorough) for way in GUESSES]
)
def test_a_right_guess_is_read_anew(machine, way):
    diary, (path, guess) = "".join(secrets.choice("0123456789") for _ in range(DIGITS)), GUESSES[way]
    right = guess(f"[session: nanobot]\n\n{diary}")
    cached(machine, "nanobot-ctl exec --", CHAT, GUESSES["chat"][1](diary))
    # The owner's requests go as they are, which shows that the guess is right.
    assert cached(machine, "", path, right) > DIGITS
    assert cached(machine, "hermes-ctl exec --", path, right) < DIGITS
