"""Say what a long piece of work is doing, to whoever listens. With nobody listening, these do nothing.

The text reaches terminals and logs, so it must hold no secret.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple


class Event(NamedTuple):
    kind: Literal["note", "begin", "count", "tally", "end", "fail", "postpone"]
    text: str = ""
    done: int = 0
    total: int = 0


class PostponedError(Exception):
    """Ends a step that has not failed, and will be begun again."""


Listener = Callable[[Event], None]
_listeners: list[Listener] = []


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def note(text: str) -> None:
    """Show a sentence, or several lines, at once and for good."""
    _tell(Event("note", text))


@contextlib.contextmanager
def step(text: str) -> Iterator[None]:
    """Name what the block does, as in "Starting hermes". It is shown, with its time, while it lasts. Steps nest."""
    _tell(Event("begin", text))
    try:
        yield
    except BaseException as error:
        _tell(Event("postpone" if isinstance(error, PostponedError) else "fail"))
        raise
    _tell(Event("end"))


def count(done: int, total: int) -> None:
    """Say how many bytes the innermost step has done, and of how many. A total of 0 is unknown."""
    _tell(Event("count", done=done, total=total))


def tally(done: int, total: int) -> None:
    """Say how many files the innermost step has done, and of how many."""
    _tell(Event("tally", done=done, total=total))


def _tell(event: Event) -> None:
    for listener in _listeners:
        listener(event)
