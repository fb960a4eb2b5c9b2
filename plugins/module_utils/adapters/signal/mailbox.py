"""Messages that wait for an assistant to collect them."""

from __future__ import annotations

import collections
import threading

from .rpc import Json

MAX_WAITING = 256


class Mailbox:
    """Only the newest reader is served: an older one may be a dead connection that would swallow a message."""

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
        """None if nothing came in time. Raises ConnectionError once the reader is closed."""
        with self.changed:
            served = self.changed.wait_for(
                lambda: reader not in self.readers or (self.waiting and self.readers[-1] is reader), seconds
            )
            if reader not in self.readers:
                raise ConnectionError
            return self.waiting.popleft() if served else None
