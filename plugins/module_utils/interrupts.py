"""Let a command clear up when its terminal is closed or it is told to stop, as it does after Ctrl-C."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Callable, Iterator
from types import FrameType

_ENDING = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


class Interrupt(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


@contextlib.contextmanager
def handled(number: int, handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> Iterator[None]:
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


@contextlib.contextmanager
def raised() -> Iterator[None]:
    """Raise Interrupt in the block at the first signal. A closing terminal sends several, so later ones are ignored."""
    seen: list[int] = []

    def interrupt(number: int, _frame: FrameType | None) -> None:
        seen.append(number)
        if len(seen) == 1:
            raise Interrupt(number)

    with contextlib.ExitStack() as stack:
        for number in _ENDING:
            if signal.getsignal(number) != signal.SIG_IGN:  # That is nohup's choice.
                stack.enter_context(handled(number, interrupt))
        yield
