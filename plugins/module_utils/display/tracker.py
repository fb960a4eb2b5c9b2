"""Turn events into text: lines that stay, and a status that says what is going on now."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ..model.inference import MIB
from ..plan.memory import size
from ..progress import Event

# A step that is over sooner leaves no line.
_NOTABLE_SECONDS = 1
# The rate is that of this many seconds, so that it follows a link that changes.
_RATE_SECONDS = 10


@dataclass
class _Step:
    text: str
    began: float
    total: int = 0
    # Times, each with the bytes that were done by then. The last is the latest count.
    counts: list[tuple[float, int]] = field(default_factory=list)
    # Files differ too much in the time that they take for these to give a rate.
    files: str = ""

    def count(self, now: float, done: int, total: int) -> None:
        if self.counts and done < self.counts[-1][1]:  # It has begun again.
            self.counts.clear()
        if len(self.counts) > 1 and self.counts[-1][0] - self.counts[-2][0] < 1:
            self.counts.pop()
        self.total, self.counts = total, [*self.counts[-_RATE_SECONDS:], (now, done)]

    def figures(self, now: float) -> str:
        if not self.counts:
            return ", ".join(filter(None, (self.files, duration(now - self.began))))
        (since, before), (latest, done) = self.counts[0], self.counts[-1]
        parts = [f"{size(done)} of {size(self.total)}" if self.total else size(done)]
        if now - latest >= _RATE_SECONDS:
            parts.append(f"nothing for {duration(now - latest)}")
        elif done > before and now > since:
            rate = (done - before) / (now - since)
            parts.append(f"{rate / MIB:.1f} MiB/s" if rate >= MIB else f"{size(round(rate))}/s")
            parts += [f"{duration((self.total - done) / rate)} left"] * (self.total > done)
        return ", ".join(parts)


class Tracker:
    """Hears events in any thread, and is read in another."""

    def __init__(self, clock: Callable[[], float] | None = None) -> None:
        self.lines: list[str] = []
        self._clock, self._lock = clock or time.monotonic, threading.Lock()
        self._open: list[_Step] = []

    def hear(self, event: Event) -> None:
        now = self._clock()
        with self._lock:
            if event.kind == "note":
                self.lines += [event.text] * (event.text not in self.lines)
            elif event.kind == "begin":
                self._open.append(_Step(event.text, now))
            elif self._open and event.kind == "count":
                self._open[-1].count(now, event.done, event.total)
            elif self._open and event.kind == "tally":
                self._open[-1].files = f"{event.done} of {event.total} files"
            elif self._open:
                step = self._open.pop()
                if not self._open and event.kind != "postpone" and now - step.began >= _NOTABLE_SECONDS:
                    ending = "done in" if event.kind == "end" else "failed after"
                    self.lines.append(f"{step.text}: {ending} {duration(now - step.began)}")

    def status(self) -> str:
        """Name the open steps, with the figures of the innermost. Nothing if none is open."""
        with self._lock:
            names = [step.text for step in self._open]
            return f"{', '.join(names)}: {self._open[-1].figures(self._clock())}" if names else ""


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
