"""Check a request for a transcription. whisper-server's own fields go through, and OpenAI's are taken up or refused."""

import itertools
import re
from dataclasses import dataclass

from . import multipart, transcription_languages
from .exchange import JSON, RequestError

# The content type of each format.
FORMATS = {
    "json": JSON,
    "verbose_json": JSON,
    "text": "text/plain; charset=utf-8",
    "srt": "application/x-subrip",
    "vtt": "text/vtt; charset=utf-8",
}
_MAX_FIELDS, _MAX_FIELD_BYTES = 100, 65536
_OPENAI_ONLY = ("model", "stream", "timestamp_granularities", "chunking_strategy")
_REFUSED = {
    "include": "Ask for verbose_json, which has each token's probability",
    "known_speaker_names": "Whisper cannot tell voices apart",
    "known_speaker_references": "Whisper cannot tell voices apart",
    "keywords": "Put the words in prompt",
    "languages": "Name one as language, or none to have it detected",
}
# whisper-server's own complaint about one of these does not name it.
_NUMBERS = re.compile(
    r"temperature(_inc)?|offset_[tn]|duration|max_(context|len)|best_of|beam_size|audio_ctx|\w+_thold"
    r"|vad_(threshold|samples_overlap|\w+_m?s)"
)


@dataclass
class Request:
    audio: memoryview
    # For whisper-server.
    fields: dict[str, str]
    stream: bool
    words: bool


def parse(body: bytearray, boundary: str) -> Request:
    audio, given = _form(body, boundary)
    for name in sorted(given.keys() & _REFUSED.keys()):
        raise RequestError(400, f"{name} is not supported. {_REFUSED[name]}.", name, "unsupported_parameter")
    if given.get("chunking_strategy", ["auto"]) != ["auto"]:
        raise RequestError(400, "chunking_strategy must be auto.", "chunking_strategy", "unsupported_value")
    fields = {name: values[0] for name, values in given.items() if name not in _OPENAI_ONLY}
    _check_values(fields)
    kind, stream = fields.get("response_format", "json"), given.get("stream", [""])[0].lower() in ("true", "1")
    if stream and kind not in ("json", "text"):
        raise RequestError(400, "stream needs a response_format of json or text.", "stream")
    units = set(given.get("timestamp_granularities", []))
    if units - {"word", "segment"} or ("word" in units and kind != "verbose_json"):
        message = "timestamp_granularities takes segment and, with a response_format of verbose_json, word."
        raise RequestError(400, message, "timestamp_granularities")
    # Left to itself, whisper-server ends a line after 60 characters, even within a word.
    fields = {"split_on_word": "true"} | fields | {"response_format": "json" if stream else kind}
    if "word" in units:
        fields |= {"no_timestamps": "false", "token_timestamps": "true"}
    return Request(audio, fields, stream, "word" in units)


def _form(body: bytearray, boundary: str) -> tuple[memoryview, dict[str, list[str]]]:
    """Return the audio, and the values of each other field. Those of name[] and name[key] are listed under name."""
    try:
        parts = list(itertools.islice(multipart.read(body, boundary), _MAX_FIELDS + 1)) if boundary else []
    except ValueError:
        raise RequestError(400, "The request is not valid multipart/form-data.") from None
    if len(parts) > _MAX_FIELDS:
        raise RequestError(400, f"The form has more than {_MAX_FIELDS} fields.")
    if (audio := next((value for name, value in parts if name == "file"), None)) is None:
        raise RequestError(400, "Send the audio as multipart/form-data, in the field named file.", "file")
    given: dict[str, list[str]] = {}
    for whole_name, value in parts:
        name = whole_name.partition("[")[0]
        if name != "file" and re.fullmatch(r"\w+", name, re.ASCII):
            if len(value) > _MAX_FIELD_BYTES and name not in _REFUSED:
                raise RequestError(400, f"{name} is longer than {_MAX_FIELD_BYTES // 1024} KiB.", name)
            given.setdefault(name, []).append(str(value[:_MAX_FIELD_BYTES], errors="replace"))
    return audio, given


def _check_values(fields: dict[str, str]) -> None:
    """Refuse what whisper-server would misread, and put the language as it wants it."""
    if fields.get("response_format", "json") not in FORMATS:
        raise RequestError(400, f"response_format must be one of: {', '.join(FORMATS)}.", "response_format")
    for name, value in fields.items():
        if _NUMBERS.fullmatch(name) and not re.fullmatch(r"\s*[-+]?(\d{1,9}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?\s*", value):
            raise RequestError(400, f"{name} must be a number.", name)
    if "language" in fields:
        fields["language"] = transcription_languages.code(fields["language"])
        if not fields["language"]:
            message = "language is none that Whisper knows. Give a code such as en, or leave it out."
            raise RequestError(400, message, "language", "invalid_language_format")
