"""The one kind of error that reaches users: a cause and a fix, with no traceback."""

import difflib
import errno
from collections.abc import Iterable

# Starts the last line of a failure that has left the host other than it was.
HOST_STATE = "The host is"


class PaddockError(Exception):
    """A failure whose text names what is wrong and what to do about it."""


class DamagedError(PaddockError):
    """A file of Paddock's own cannot be read."""

    def __init__(self, path: object, cure: str) -> None:
        self.problem, self.cure = f"{path} is damaged.", cure
        super().__init__(f"{self.problem} {cure}")


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return the sentence that ends a complaint about an unknown name: the nearest known one, or all of them."""
    names = sorted(known)
    close = difflib.get_close_matches(word, names, n=1, cutoff=0.7)
    if close:
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none yet."


def redact(text: str, secrets: Iterable[str]) -> str:
    """Hide secrets, and each line of one, in text that a program printed."""
    pieces = {line.strip() for secret in secrets for line in secret.splitlines()} - {""}
    for piece in sorted(pieces, key=len, reverse=True):
        text = text.replace(piece, "********")
    return text


def explain(error: Exception) -> str:
    """Return an error's text, with the usual cure added to what the operating system says."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    cures = {
        errno.ENOSPC: " Free some disk space.",
        errno.EDQUOT: " Free some disk space.",
        errno.EACCES: " Check its owner and mode.",
    }
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror}.{cures.get(error.errno or 0, '')}"
