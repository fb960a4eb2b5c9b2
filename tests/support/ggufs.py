"""Stand-in GGUF files: a real header, and no real weights."""

import io
import struct

from plugins.module_utils.model import gguf

SMOL = {"block_count": 30, "embedding_length": 576, "attention.head_count": 9, "attention.head_count_kv": 3}
_QWEN35 = {
    "context_length": 262144,
    "attention.head_count": 16,
    "attention.key_length": 256,
    "attention.value_length": 256,
    "full_attention_interval": 4,
    "ssm.conv_kernel": 4,
    "ssm.inner_size": 4096,
    "ssm.group_count": 16,
    "ssm.state_size": 128,
    "tokenizer.ggml.tokens": 248320,
}
QWEN_35B = _QWEN35 | {"block_count": 40, "embedding_length": 2048, "attention.head_count_kv": 2}
QWEN_9B = _QWEN35 | {"block_count": 32, "embedding_length": 4096, "attention.head_count_kv": 4}
QWEN_27B = _QWEN35 | {
    "block_count": 65,
    "nextn_predict_layers": 1,
    "embedding_length": 5120,
    "feed_forward_length": 17408,
    "attention.head_count": 24,
    "attention.head_count_kv": 4,
    "ssm.inner_size": 6144,
}
QWEN_SMALL = {
    "context_length": 32768,
    "block_count": 28,
    "embedding_length": 1024,
    "attention.head_count": 16,
    "attention.head_count_kv": 8,
    "attention.key_length": 128,
    "attention.value_length": 128,
    "pooling_type": 3,
    "tokenizer.ggml.tokens": 151669,
}


def _text(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _value(value):
    if isinstance(value, str):
        return struct.pack("<I", 8) + _text(value)
    if isinstance(value, list):
        return struct.pack(f"<IIQ{len(value)}i", 9, 5, len(value), *value)
    return struct.pack("<Ii", 5, value)


def header(keys, tensors=None, architecture="llama"):
    """Tensors map a name to a number of bytes."""
    tensors, offset = tensors or {}, 0
    metadata = {"general.architecture": architecture}
    metadata |= {key if key.startswith("tokenizer") else f"{architecture}.{key}": value for key, value in keys.items()}
    raw = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    raw += b"".join(_text(key) + _value(value) for key, value in metadata.items())
    for name, size in tensors.items():
        raw += _text(name) + struct.pack("<IQIQ", 1, size // 4, 0, offset)
        offset += size
    return raw + bytes(-len(raw) % 32)


def small_file(keys):
    return header(keys, {"weights": 64}) + bytes(64)


def profile(keys, tensors=None, architecture="llama"):
    """Of a file with tensors of any size, which is never made."""
    start = header(keys, tensors, architecture)
    return gguf.read_header(
        io.BytesIO(start + bytes(65536)).read, len(start) + sum((tensors or {}).values()), "gguf", "it"
    )
