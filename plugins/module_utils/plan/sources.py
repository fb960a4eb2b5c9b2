"""Where programs and models come from, and where on the host they end up."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from ..errors import PaddockError
from ..layout import Layout
from ..model import mounts
from ..model.description import Model, Program

_PART = r"\w[\w.+-]*"
_HUB_MODEL = re.compile(rf"hf:({_PART}/{_PART})/((?:{_PART}/)*{_PART})(?:@({_PART}))?", re.ASCII)


@dataclass(frozen=True)
class ModelPlace:
    path: Path
    # Empty for a file that the user supplies.
    url: str = ""
    on_hub: bool = False


def short_hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]


def check_program(program: Program, role: str) -> None:
    if program.source == "path":
        mounts.check_path(program.executable, f"{role}_binary")
    elif not re.fullmatch(_PART, program.version, re.ASCII):
        raise PaddockError(f"{role}_version: {program.version!r} is not a version. Use letters, digits and . + - _")
    for download in program.archives.values():
        _check_sha256(download.sha256, f"{role}_sha256")
        check_url(download.url, f"The download address of {role}")


def check_model(model: Model) -> None:
    _check_sha256(model.sha256, f"{model.variable}_sha256")
    if model.source.startswith("hf:"):
        if not _HUB_MODEL.fullmatch(model.source):
            raise PaddockError(f"{model.variable} is incomplete. Write hf:owner/repository/file.gguf@revision.")
    elif "://" in model.source:
        check_url(model.source, model.variable)
        if not model.sha256:
            raise PaddockError(f"{model.variable} is a URL, so nothing vouches for it. Set {model.variable}_sha256.")
    else:
        mounts.check_path(model.source, model.variable)


def check_url(url: str, where: str) -> None:
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[!-~]*)?", url, re.ASCII):
        raise PaddockError(f"{where} is not a usable URL. Use http:// or https://, with no spaces and no password.")


def place_model(model: Model, layout: Layout, store: Path, hub_url: str) -> ModelPlace:
    if match := _HUB_MODEL.fullmatch(model.source):
        repository, file, revision = match[1], match[2], match[3] or "main"
        url = f"{hub_url.rstrip('/')}/{repository}/resolve/{revision}/{quote(file)}"
        return ModelPlace(store / "huggingface" / repository / revision / file, url, on_hub=True)
    if "://" in model.source:
        name = re.sub(r"[^\w.+-]|^\.", "_", unquote(urlsplit(model.source).path.rpartition("/")[2]), flags=re.ASCII)
        return ModelPlace(store / "url" / model.sha256[:16].lower() / (name[:200] or "model"), model.source)
    return ModelPlace(layout.expand(model.source))


def _check_sha256(digest: str, where: str) -> None:
    if digest and not re.fullmatch(r"[0-9a-fA-F]{64}", digest):
        raise PaddockError(f"{where} is not a SHA-256 digest. Give its 64 hexadecimal digits and nothing else.")
