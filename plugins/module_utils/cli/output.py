"""How the commands print and end."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence

from ..errors import PaddockError, explain

_COLOURS = {"red": 31, "green": 32, "yellow": 33}


def guarded(command: str, work: Callable[[], int]) -> int:
    """Run a command's work, and turn a user's mistake into one message and never a traceback."""
    try:
        status = work()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (PaddockError, OSError) as error:
        note(f"{command}: {explain(error)}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def say(*lines: str) -> None:
    """Print lines to standard output at once, so that they come before those of any program that runs next."""
    sys.stdout.write("".join(f"{line}\n" for line in lines))
    sys.stdout.flush()


def note(line: str) -> None:
    """Print a line to standard error, where it stays out of a report."""
    sys.stderr.write(f"{line}\n")


def paint(text: str, colour: str) -> str:
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if plain or not colour else f"\033[{_COLOURS[colour]}m{text}\033[0m"


def print_json(data: object) -> None:
    say(json.dumps(data, indent=2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], colours: dict[str, str] | None = None) -> None:
    """Print aligned columns. `colours` maps a cell's text to its colour, and a heading never has one."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row, palette in ((header, {}), *((row, colours or {}) for row in rows)):
        cells = zip(row, widths, strict=True)
        say("  ".join(paint(c, palette.get(c, "")) + " " * (width - len(c)) for c, width in cells).rstrip())


def printable(text: str) -> str:
    """Drop control characters, so that an assistant's words cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", text)
