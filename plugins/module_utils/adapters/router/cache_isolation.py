"""Keep one holder's requests from matching another's prompts in llama-server's cache.

The server reuses as much of any prompt as a request repeats, and the answer's speed and count of cached tokens show how
much that was. By guessing, a holder could so read a conversation, a token at a time. The server has no option against
it, so each prompt is made to begin with a line that names its holder. That line is no secret: what protects the others
is that the holder can put no text before it.
"""

import re
from typing import Any

from ..exchange import RequestError

# The first has the server look for a match anywhere in a slot, and the second chooses the slot.
_DROPPED = ("n_cache_reuse", "id_slot")
_WORD = re.compile(r"[\w.-]{0,16}")


def isolated(path: str, request: dict[str, Any], holder: str) -> dict[str, Any]:
    """Return a copy of a request to one of the chat routes, as the server is to get it."""
    _check_template_options(request)
    line = f"[session: {holder}]\n\n"
    sent = {key: value for key, value in request.items() if key not in _DROPPED}
    if path == "/v1/completions":
        prompt = sent.get("prompt")
        several = isinstance(prompt, list) and not any(map(_is_token, prompt))
        sent["prompt"] = [_prompt(line, one) for one in sent["prompt"]] if several else _prompt(line, prompt)
    elif path == "/v1/responses":
        if not _mark_turns(line, sent, "input", "input_text") or "instructions" in sent:
            sent["instructions"] = _text(line, sent.get("instructions"), "instructions")
    elif path.startswith("/v1/messages"):
        system = sent.get("system")
        if not _mark_turns(line, sent, "messages", "text") or system is not None:
            # As blocks: the server steadies a changing stamp of Claude Code's, but only where that opens one.
            blocks = [{"type": "text", "text": system}] if isinstance(system, str) else system
            sent["system"] = _content(line, blocks, "text")
    elif not _mark_turns(line, sent, "messages", "text") and isinstance(sent.get("messages"), list):
        sent["messages"].insert(0, {"role": "system", "content": line})
    return sent


def _mark_turns(line: str, request: dict[str, Any], key: str, kind: str) -> bool:
    """Mark every system message, since some templates open with the last. Tell whether the first turn is one."""
    if not isinstance(turns := request.get(key), list):
        return False
    request[key] = [
        turn | {"content": _content(line, turn.get("content"), kind)} if _is_system(turn) else turn for turn in turns
    ]
    return any(map(_is_system, turns[:1]))


def _is_system(turn: object) -> bool:
    return isinstance(turn, dict) and turn.get("role") in ("system", "developer")


def _is_token(part: object) -> bool:
    return isinstance(part, int) and not isinstance(part, bool)


def _content(line: str, content: object, kind: str) -> object:
    return [{"type": kind, "text": line}, *content] if isinstance(content, list) else _text(line, content, "system")


def _prompt(line: str, prompt: object) -> object:
    if isinstance(prompt, list):  # Of tokens, among which the server also takes text.
        return [line, *prompt]
    if isinstance(prompt, dict):  # With pictures.
        return prompt | {"prompt_string": _text(line, prompt.get("prompt_string"), "prompt")}
    if prompt is None:
        raise RequestError(400, "The request has no prompt. Give one.", "prompt")
    return _text(line, prompt, "prompt")


def _text(line: str, text: object, name: str) -> str:
    if text is not None and not isinstance(text, str):
        raise RequestError(400, f"The request's {name} is not text. Give a string.", name)
    return line + (text or "")


def _check_template_options(request: dict[str, Any]) -> None:
    """A template may write any of these before the system prompt."""
    options = {"reasoning_effort": request.get("reasoning_effort")}
    for name, key in (("reasoning", "effort"), ("output_config", "effort"), ("chat_template_kwargs", "")):
        if isinstance(given := request.get(name), dict):
            options |= {f"{name}.{inner}": value for inner, value in given.items() if key in ("", inner)}
    for name, value in options.items():
        if isinstance(value, (list, dict)) or (isinstance(value, str) and not _WORD.fullmatch(value)):
            message = f"From a sandbox, {name} may only be true, false, a number or one word of up to 16 characters."
            raise RequestError(400, message, name)
