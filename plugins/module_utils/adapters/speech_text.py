"""Cut a long text into pieces that an engine speaks to their end.

Qwen3-TTS makes 12.5 frames a second. qwen3-tts-server stops after 2,048, and so does llama-server as the role sets it
up. Neither says that it stopped early. qwen3-tts-server also refuses more than 4,096 bytes.
"""

import re

# About 70 s of English or Chinese, which is under half of what those frames hold.
_MAX_WEIGHT = 1000
# Where to cut, best first: after a paragraph, a sentence, a clause or a word.
_BREAKS = (r"\n\s*\n", r"[.!?…।؟]['\"\u201d)]*\s+|[\u3002\uff01\uff1f\n]", r"[,;:]\s+|[\u3001\uff0c\uff1b]", r"\s+")


def pieces(text: str) -> list[str]:
    found = []
    while (end := _fitting(text)) < len(text):
        cuts = (match.end() for pattern in _BREAKS for match in reversed([*re.finditer(pattern, text[:end])]))
        cut = next((cut for cut in cuts if cut > end // 2), end)
        found.append(text[:cut])
        text = text[cut:]
    return [piece for piece in (*found, text) if piece.strip()]


def _fitting(text: str) -> int:
    """Return how many characters fit a piece. Bytes follow speaking time across scripts, but a digit is a word."""
    weight = 0
    for count, character in enumerate(text):
        weight += 8 if character.isdigit() else len(character.encode())
        if weight > _MAX_WEIGHT:
            return count
    return len(text)
