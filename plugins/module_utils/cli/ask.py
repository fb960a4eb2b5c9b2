"""`paddock ask`: put one question to an assistant."""

import argparse
import sys
import time

from ..errors import PaddockError, redact
from ..model.runnable import Runnable
from ..service import assistant_client
from ..state.store import Store
from . import output


def main(options: argparse.Namespace, stored: Store) -> output.Report:
    service = find(options.assistant, stored)
    question = sys.stdin.read(assistant_client.MAX_BYTES) if options.text == ["-"] else " ".join(options.text)
    if not question.strip():
        raise PaddockError("The question is empty. Give some text, or - to read it from standard input.")
    began = time.monotonic()
    text = answer(service, question, stored, options.timeout)
    data = {"assistant": service.name, "answer": text, "seconds": round(time.monotonic() - began, 1)}
    return output.Report(data, [output.printable(text)])


def find(name: str, stored: Store) -> Runnable:
    service = stored.runnable(stored.description(name).name)
    if service.ask is None:
        others = ", ".join(other.name for other in stored.present() if other.ask) or "none is installed"
        raise PaddockError(f"{service.name} is not an assistant that takes questions. Ask one of these: {others}.")
    return service


def answer(service: Runnable, question: str, stored: Store, timeout: float) -> str:
    environment = stored.full_environment(service)
    try:
        return assistant_client.ask(service, question, stored, timeout)
    except PaddockError as error:
        cause = output.printable(redact(str(error), [environment.get(key, "") for key in service.secret_names]))
        advice = f"paddock status shows what is down, and paddock activity {service.name} what was refused."
        raise PaddockError(f"{service.name} gave no answer: {cause}\n{advice}") from None
