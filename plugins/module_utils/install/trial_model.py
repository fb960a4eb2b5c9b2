"""A blank language model of about a megabyte, on which a new build of llama.cpp is tried.

A service's own model may not fit beside the running one, or may write no text. This one has a matrix in each of the
usual formats, so that one token takes the program through the code for them all.
"""

from __future__ import annotations

import math
import struct

_WIDTH = 256
_TOKENS = ["<unk>", "<s>", "</s>", "\n", *map(chr, range(33, 125))]
# ggml's number for each format, and the bytes that 256 values take in it.
_F32, _F16, _BF16 = (0, 1024), (1, 512), (30, 512)
_Q4_0, _Q8_0, _Q4_K, _Q5_K, _Q6_K = (2, 144), (8, 272), (12, 144), (13, 176), (14, 210)
_MATRICES = {
    "attn_q": _Q8_0,
    "attn_k": _Q4_0,
    "attn_v": _Q4_K,
    "attn_output": _Q5_K,
    "ffn_gate": _Q6_K,
    "ffn_up": _F16,
    "ffn_down": _BF16,
}
_KEYS: dict[str, str | int | float | list[str]] = {
    "general.architecture": "llama",
    "llama.context_length": 256,
    "llama.block_count": 2,  # Of the last block, only the last token is computed in full.
    "llama.embedding_length": _WIDTH,
    "llama.feed_forward_length": _WIDTH,
    "llama.attention.head_count": 4,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "tokenizer.ggml.model": "llama",
    "tokenizer.ggml.tokens": _TOKENS,
    "tokenizer.ggml.add_space_prefix": False,
}


def content() -> bytes:
    tensors = {"token_embd": (_F16, [_WIDTH, len(_TOKENS)]), "output_norm": (_F32, [_WIDTH])}
    for block in ("blk.0", "blk.1"):
        tensors |= {f"{block}.{name}": (kind, [_WIDTH, _WIDTH]) for name, kind in _MATRICES.items()}
        tensors |= {f"{block}.{name}_norm": (_F32, [_WIDTH]) for name in ("attn", "ffn")}
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(_KEYS))
    header += b"".join(_text(key) + _value(value) for key, value in _KEYS.items())
    size = 0
    for name, ((kind, row_bytes), shape) in tensors.items():
        header += _text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, size)
        size += row_bytes * math.prod(shape[1:])
    return header + bytes(-len(header) % 32 + size)


def _text(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def _value(value: str | float | list[str]) -> bytes:
    if isinstance(value, list):
        return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(_text, value))
    if isinstance(value, str):
        return struct.pack("<I", 8) + _text(value)
    kind, form = {bool: (7, "?"), int: (4, "I"), float: (6, "f")}[type(value)]
    return struct.pack(f"<I{form}", kind, value)
