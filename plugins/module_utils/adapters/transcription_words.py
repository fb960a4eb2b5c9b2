"""Complete whisper-server's verbose_json to OpenAI's. What it calls a segment's words are tokens."""

import unicodedata
import zlib
from collections.abc import Iterator
from typing import Any

_WITHOUT_SPACES = ("cantonese", "chinese", "japanese", "khmer", "lao", "myanmar", "thai", "tibetan")


def complete(reply: dict[str, Any], *, words: bool) -> dict[str, Any]:
    for segment in reply["segments"]:
        text = segment["text"].encode()
        segment.setdefault("tokens", [])
        segment.setdefault("seek", round(100 * segment.get("start", 0)))
        segment.setdefault("compression_ratio", len(text) / len(zlib.compress(text)))
    if words:
        reply["words"] = _words(reply)
    return reply


def _words(reply: dict[str, Any]) -> list[dict[str, Any]]:
    spaced = reply["task"] == "translate" or reply["language"] not in _WITHOUT_SPACES
    found: list[dict[str, Any]] = []
    for text, start, end in (token for segment in reply["segments"] for token in _tokens(segment)):
        if not found or text[:1].isspace() or not spaced:
            found.append({"word": "", "start": round(start, 2), "end": round(start, 2)})
        found[-1]["word"] += text
        if _bare(text):  # A full stop's time is that of the pause after it.
            found[-1]["end"] = max(found[-1]["end"], round(end, 2))
    return [word | {"word": bare} for word in found if (bare := _bare(word["word"]))]


def _tokens(segment: dict[str, Any]) -> Iterator[tuple[str, float, float]]:
    """Yield text, start and end. Tokens that are parts of a character are joined, and read from the segment's text."""
    text, at = segment["text"], 0
    broken: list[dict[str, Any]] = []
    for token in segment.get("words", []):
        if "\ufffd" in token["word"]:
            broken.append(token)
            continue
        start = max(at, text.find(token["word"], at + bool(broken)))
        if broken:
            yield text[at:start], broken[0]["start"], broken[-1]["end"]
        yield token["word"], token["start"], token["end"]
        at, broken = start + len(token["word"]), []
    if broken:
        yield text[at:], broken[0]["start"], broken[-1]["end"]


def _bare(word: str) -> str:
    """Take the space and punctuation from around a word."""
    return word.strip("".join(c for c in word if unicodedata.category(c)[0] in "PZC" and c not in "%&#@"))
