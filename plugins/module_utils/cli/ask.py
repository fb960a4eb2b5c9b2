"""`paddock ask`: one real turn with an assistant."""

from __future__ import annotations

import http.client
import json
import os
import re
import sys
import time

from ..errors import PaddockError, redact
from ..host import prepare
from ..host.store import Store
from ..model.description import Ask
from ..model.runnable import Runnable
from . import output

_MAX_BYTES = 4 * 1024 * 1024


def ask(name: str, words: list[str], stored: Store, *, timeout: float, as_json: bool) -> int:
    described = stored.description(name)
    service = stored.runnable(described.name)
    if service.ask is None:
        others = ", ".join(other.name for other in stored.present() if other.ask) or "none is installed"
        raise PaddockError(f"{service.name} is not an assistant that takes questions. Ask one of these: {others}.")
    question = sys.stdin.read(_MAX_BYTES) if words == ["-"] else " ".join(words)
    if not question.strip():
        raise PaddockError("The question is empty. Give some text, or - to read it from standard input.")
    environment = prepare.full_environment(service, stored)
    began = time.monotonic()
    try:
        answer = _turn(service, service.ask, question, environment[service.ask.token], timeout)
    except PaddockError as error:
        cause = output.printable(redact(str(error), [environment[key] for key in service.secret_names]))
        raise PaddockError(f"{service.name} gave no answer: {cause}\nRun paddock status to see what is down.") from None
    if as_json:
        output.print_json({"assistant": service.name, "answer": answer, "seconds": round(time.monotonic() - began, 1)})
    else:
        print(output.printable(answer))
    return 0


def _turn(service: Runnable, how: Ask, question: str, token: str, timeout: float) -> str:
    request: dict[str, object] = {"messages": [{"role": "user", "content": question}]}
    if how.session_field:
        request[how.session_field] = f"paddock-ask-{os.urandom(6).hex()}"
    connection = http.client.HTTPConnection("127.0.0.1", service.ports[how.port].number, timeout=timeout)
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    try:
        connection.request("POST", how.path, json.dumps(request), headers)
        response = connection.getresponse()
        body = response.read(_MAX_BYTES)
    except TimeoutError:
        raise PaddockError(f"nothing came within {timeout:g} s (see --timeout).") from None
    except ValueError:
        raise PaddockError(f"{how.token} cannot be sent in a header. Keep it to one line of ASCII.") from None
    except (OSError, http.client.HTTPException) as error:
        raise PaddockError(f"{error}.") from None
    finally:
        connection.close()
    return reply(response.status, body, how)


def reply(status: int, body: bytes, how: Ask) -> str:
    """Some assistants report a failure as a successful answer, so the text is judged too."""
    try:
        answer = json.loads(body)["choices"][0]["message"]["content"].strip()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        answer = None
    if status != 200 or not isinstance(answer, str):
        raise PaddockError(f"HTTP {status}: {body[:300].decode(errors='replace')}")
    if not answer or any(re.match(pattern, answer) for pattern in how.failures):
        raise PaddockError(answer[:300] or "the reply was empty.")
    return answer
