"""Let requests through to a server's slots in the order in which they came."""

import contextlib
import threading
from collections.abc import Callable, Iterator


class Slots:
    """A request holds its slot until its prompt is saved. In the switchboard's queue, the next would overwrite it."""

    def __init__(self) -> None:
        self.line: list[object] = []
        self.changed = threading.Condition()

    @contextlib.contextmanager
    def one_of(self, count: int, has_left: Callable[[], bool]) -> Iterator[None]:
        place = object()
        try:
            with self.changed:
                self.line.append(place)
                while self.line.index(place) >= count:
                    self.changed.wait(0.25)
                    if has_left():
                        raise ConnectionAbortedError
            yield
        finally:
            with self.changed:
                self.line.remove(place)
                self.changed.notify_all()
