"""The body of an HTTP error, in a form that clients of OpenAI's dialect and of Anthropic's both take for their own."""

from __future__ import annotations

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def reply(status: int, message: str, param: str | None = None, code: str | None = None) -> dict[str, object]:
    kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    return {"type": "error", "error": {"message": message, "type": kind, "param": param, "code": code}}
