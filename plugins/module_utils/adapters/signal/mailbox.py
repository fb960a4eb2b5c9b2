"""Messages that wait for an assistant to collect them."""

from __future__ import annotations

import collections
import threading
from collections.abc import Callable

from .rpc import Json

MAX_WAITING = 256


class Mailbox:
    """A queue that serves only its newest reader: an older one may be dead, and would swallow a message."""

    def __init__(self) -> None:
        self.waiting: collections.deque[Json] = collections.deque(maxlen=MAX_WAITING)
        self.changed = threading.Condition()
        self.readers: list[object] = []

    def put(self, message: Json, *, again: bool = False) -> None:
        with self.changed:
            (self.waiting.appendleft if again else self.waiting.append)(message)
            self.changed.notify_all()

    def open(self) -> object:
        with self.changed:
            self.readers.append(object())
            return self.readers[-1]

    def close(self, reader: object) -> None:
        with self.changed:
            self.readers.remove(reader)
            self.changed.notify_all()

    def take(self, reader: object, seconds: float | None = None) -> Json | None:
        """Return the next message, or None if none came in time. Raise ConnectionError once the reader is closed."""
        with self.changed:
            served = self.changed.wait_for(
                lambda: reader not in self.readers or (self.waiting and self.readers[-1] is reader), seconds
            )
            if reader not in self.readers:
                raise ConnectionError
            return self.waiting.popleft() if served else None

    def deliver(self, reader: object, send: Callable[[Json | None], object], seconds: float | None = None) -> None:
        """Send each message, or None after `seconds` with none, until that fails. An unsent message is put back."""
        while True:
            message = None
            try:
                send(message := self.take(reader, seconds))
            except OSError:
                if message:
                    self.put(message, again=True)
                return
