"""Convert a Whisper model from safetensors to whisper.cpp's own format."""

from __future__ import annotations

import json
import struct
from pathlib import Path

import numpy as np

from .safetensors import read_tensors

# From each part of a Transformers name to that of OpenAI's original.
_PARTS = {
    "layers": "blocks",
    "self_attn": "attn",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn": "cross_attn",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_tokens": "token_embedding",
}


def write(source: Path, target: Path) -> None:
    config, vocabulary, features = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "vocab", "preprocessor_config")
    )
    sizes = [config["vocab_size"]]
    for half, positions in (("encoder", "max_source_positions"), ("decoder", "max_target_positions")):
        sizes += [config[key] for key in (positions, "d_model", f"{half}_attention_heads", f"{half}_layers")]
    filters = np.array(features["mel_filters"], dtype="<f4")
    with target.open("wb") as file:
        file.write(b"lmgg" + _integers(*sizes, config["num_mel_bins"], 1, *filters.shape) + filters.tobytes())
        file.write(_integers(len(vocabulary)))
        table = _byte_table()
        for token in sorted(vocabulary, key=vocabulary.__getitem__):
            file.write(_integers(len(token)) + token.translate(table).encode("latin-1"))
        for original, values in read_tensors(source):
            if original.startswith("model."):
                name = _rename(original)
                halved = values.ndim > 1 and name.endswith(".weight")
                shape = (1, len(values)) if ".conv" in name and values.ndim == 1 else values.shape[::-1]
                file.write(_integers(len(shape), len(name), halved, *shape) + name.encode())
                file.write(values.astype("<f2" if halved else "<f4").tobytes())


def _rename(original: str) -> str:
    _, half, *rest = original.split(".")
    if rest[0] == "embed_positions":
        return f"{half}.positional_embedding"
    parts = _PARTS | {"layer_norm": "ln_post" if half == "encoder" else "ln"}
    return ".".join([half, *(parts.get(part, part) for part in rest)])


def _byte_table() -> dict[int, int]:
    """GPT-2's tokenizer writes the bytes that do not print as the characters from 256 on."""
    return dict(enumerate([*range(33), *range(127, 161), 173], 256))


def _integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)
