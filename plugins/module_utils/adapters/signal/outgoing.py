"""Hand large attachments to the daemon as files. It hangs up at a JSON string of over 20 million characters."""

from __future__ import annotations

import binascii
import contextlib
import itertools
import os
import re
from collections.abc import Iterator

from .rpc import UNAVAILABLE, RpcError

# Smaller ones stay data URIs, which state their type. signal-cli has to guess a file's from its name.
_MAX_INLINE = 16_000_000
_CHUNK, _MAX_NAME = 1024 * 1024, 200
_numbers = itertools.count()


@contextlib.contextmanager
def handed_over(attachments: list[str], folder: str) -> Iterator[list[str]]:
    """Yield what to send for these checked data URIs. Any files last until the block ends."""
    if sum(map(len, attachments)) <= _MAX_INLINE:
        yield attachments
        return
    with contextlib.ExitStack() as undo:
        try:
            paths = [_write(attachment, f"{folder}/{next(_numbers)}", undo) for attachment in attachments]
        except OSError as error:
            raise RpcError(UNAVAILABLE, f"An attachment could not be stored for sending: {error.strerror}.") from None
        yield paths


def _write(uri: str, folder: str, undo: contextlib.ExitStack) -> str:
    start = uri.index(",") + 1
    path = f"{folder}/{_name(uri[:start])}"
    os.makedirs(folder)
    undo.callback(os.rmdir, folder)
    with open(path, "xb") as file:
        undo.callback(os.unlink, path)
        for offset in range(start, len(uri), _CHUNK):
            file.write(binascii.a2b_base64(uri[offset : offset + _CHUNK]))
    return path


def _name(header: str) -> str:
    """Return the name that the recipient sees: one harmless part of a path, with an ending that shows its type."""
    import mimetypes
    from urllib.parse import unquote

    kind, _mark, rest = header.removeprefix("data:").removesuffix(";base64,").partition(";filename=")
    name = re.sub(r"[/\x00-\x1f]", "_", unquote(rest))
    name = name if name.strip(".") else "attachment"
    if kind != "application/octet-stream" and not mimetypes.guess_type(name)[0]:
        name += mimetypes.guess_extension(kind) or ""
    return name.encode()[-_MAX_NAME:].decode(errors="ignore")
