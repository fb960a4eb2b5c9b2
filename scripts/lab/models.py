"""Fetch a small real chat model and convert it for llama.cpp."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
import urllib.request
from pathlib import Path

from .common import STATE, LabError, say

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
WEIGHTS_SHA256 = "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def ensure() -> Path:
    """Return the folder that holds chat.gguf."""
    folder = STATE / "models"
    if (folder / "chat.gguf").exists():
        return folder
    from .convert import write_llama  # Not at the top: `make demo-down` runs without numpy.

    say(f"Downloading {REPOSITORY} and converting it to GGUF")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=STATE) as name:
        source = Path(name)
        for file in FILES:
            _download(f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{file}", source / file)
        with (source / "model.safetensors").open("rb") as weights:
            if hashlib.file_digest(weights, "sha256").hexdigest() != WEIGHTS_SHA256:
                raise LabError(f"The weights of {REPOSITORY} arrived damaged. Try again.")
        write_llama(source, source / "chat.gguf")
        folder.chmod(0o755)
        (source / "chat.gguf").chmod(0o644)
        (source / "chat.gguf").rename(folder / "chat.gguf")
    return folder


def _download(url: str, target: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=300) as response, target.open("wb") as file:
            shutil.copyfileobj(response, file)
    except OSError as error:
        raise LabError(f"Could not download {url}: {error}") from error
