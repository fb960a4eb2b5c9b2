"""Phone numbers, as people type them."""

import re
import unicodedata

from ..errors import PaddockError

MAX_SENDERS = 256
_ACCOUNT_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def number(typed: str, where: str) -> str:
    """Return a number as Signal writes it: + and digits. Those that are copied from contacts bring invisible marks."""
    text = unicodedata.normalize("NFKC", typed[:200]).removeprefix("tel:").replace("(0)", "")
    plain = "".join(c for c in re.sub(r"[\s()./\u2212]", "", text) if unicodedata.category(c) not in ("Pd", "Cf"))
    if re.fullmatch(r"\+[1-9][0-9]{6,14}", plain):
        return plain
    if re.fullmatch(r"[0-9]+", plain):
        raise PaddockError(
            f"{where}: {plain} has no + and country code. Without quotes, YAML reads a number as an integer and "
            'drops its +. Write it like this: "+1 555 555 0100"'
        )
    raise PaddockError(f'{where}: {typed[:40]!r} is not a phone number. Write it like this: "+1 555 555 0100"')


def sender(typed: str, where: str) -> str:
    """Return a sender's number or, for someone who hides theirs, the UUID of their account."""
    lower = typed.strip().lower()
    if lower == "*":
        raise PaddockError(f"{where}: * would let anybody run commands on this host. List each sender's number.")
    return lower if _ACCOUNT_ID.fullmatch(lower) else number(typed, where)
