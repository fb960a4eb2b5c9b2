"""The syntax of private and extra mounts."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from ..errors import PaddockError

MAX_MOUNTS = 64
# A quote opens only at the start of a name, so that Bob's needs no escaping.
_WORD = re.compile(r"""[\s,]*(?:(?P<q>["'])(.*?)(?P=q)(:\w+)?(?=[\s,]|$)|([^\s,"'][^\s,]*))""", re.DOTALL)


@dataclass(frozen=True)
class Mount:
    path: str
    writable: bool


def split(words: str, where: str) -> list[str]:
    """Split on spaces and commas. Quotes keep a name with either together."""
    words = words.rstrip().rstrip(",")
    entries, position = [], 0
    while position < len(words):
        match = _WORD.match(words, position)
        if not match:
            raise PaddockError(f"{where}: a quote is not closed. Write it like this: health 'my diary':ro")
        entries.append(match[4] or match[2] + (match[3] or ""))
        position = match.end()
    return entries


def private(entries: Iterable[str], where: str) -> list[Mount]:
    """Parse a list of folders under ~/agent-private, which are writable unless marked :ro."""
    found = []
    for entry in entries:
        mount = _parse(entry, where, writable=True)
        name = mount.path.removeprefix("~/agent-private/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if not parts or ".." in parts or name.startswith(("/", "~")):
            raise PaddockError(
                f"{where}: {entry!r} is not a folder inside ~/agent-private. "
                "Give a name such as diary, with no .. and no leading / or ~."
            )
        if set(name) & set("*?\u201c\u201d"):
            raise PaddockError(f"{where}: {entry!r} holds a wildcard or a typographic quote. Name each folder plainly.")
        found.append(Mount("/".join(parts), mount.writable))
    return combine(found, where)


def extra(entries: Iterable[str], where: str) -> list[Mount]:
    """Parse a list of any other folders, which are read-only unless marked :rw."""
    found = [_parse(entry, where, writable=False) for entry in entries]
    for mount in found:
        check_path(mount.path, where)
    return combine(found, where)


def check_path(path: str, where: str) -> None:
    """Refuse a host path that is relative, or that a unit file cannot carry."""
    if not (path + "/").startswith(("/", "~/")) or not path or ".." in path.split("/"):
        raise PaddockError(f"{where}: {path!r} is not a full path. Start it with / or ~/, and leave out any .. part.")
    _check_characters(path, where)


def combine(mounts: Iterable[Mount], where: str) -> list[Mount]:
    """Merge repeats, and put parents first. A folder that is listed both ways is read-only."""
    writable: dict[str, bool] = {}
    for mount in mounts:
        writable[mount.path] = writable.get(mount.path, True) and mount.writable
    if len(writable) > MAX_MOUNTS:
        raise PaddockError(f"{where} lists more than {MAX_MOUNTS} folders. Mount a parent folder instead.")
    return [Mount(*item) for item in sorted(writable.items())]


def _parse(entry: str, where: str, *, writable: bool) -> Mount:
    path, colon, mode = entry.partition(":")
    if colon and mode not in ("ro", "rw"):
        raise PaddockError(f"{where}: {entry!r} has an unknown suffix. After a colon, only ro or rw may follow.")
    _check_characters(path, where)
    return Mount(path, mode == "rw" if colon else writable)


def _check_characters(path: str, where: str) -> None:
    if any(unicodedata.category(character) in ("Cc", "Cs") or character in '\\":' for character in path):
        raise PaddockError(f'{where}: {path!r} holds a control character, \\, : or ". Use a name without one.')
    if len(path.encode()) > 1024 or any(len(part.encode()) > 255 for part in path.split("/")):
        raise PaddockError(f"{where}: {path[:40]!r}... is too long. Keep names to 255 bytes and paths to 1024.")
