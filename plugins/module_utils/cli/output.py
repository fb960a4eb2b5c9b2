"""How the commands print and end."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Callable, Sequence

from ..errors import PaddockError, explain

_COLOURS = {"red": 31, "green": 32, "yellow": 33}


def guarded(command: str, work: Callable[[], int]) -> int:
    """Turn a user's mistake into one message, and never a traceback."""
    try:
        status = work()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (PaddockError, OSError) as error:
        print(f"{command}: {explain(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def paint(text: str, colour: str) -> str:
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if plain or not colour else f"\033[{_COLOURS[colour]}m{text}\033[0m"


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], colours: dict[str, str] | None = None) -> None:
    """`colours` maps a cell's text to its colour. A heading never has one."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row, palette in ((header, {}), *((row, colours or {}) for row in rows)):
        cells = zip(row, widths, strict=True)
        print("  ".join(paint(c, palette.get(c, "")) + " " * (width - len(c)) for c, width in cells).rstrip())


def printable(text: str) -> str:
    """An assistant's words must not be able to drive the terminal."""
    return "".join(
        c for c in text if c in "\n\t" or not (c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c <= "\udfff")
    )
