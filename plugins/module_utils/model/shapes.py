"""From a GGUF's metadata to what llama.cpp will cache for it. Where unsure, this errs on the high side."""

from collections.abc import Mapping
from typing import Any

from .inference import Shape

MAX_LAYERS = 1024
_POOLINGS = ("none", "mean", "cls", "last", "rank")
# Every nth layer sees the whole context. These models have that in llama.cpp's code, not in their files.
_WINDOW_PERIODS = {"gemma2": 2, "gemma3": 6, "gemma3n": 5, "gpt-oss": 2, "cohere2": 4, "exaone4": 4, "olmo2": 4}
# Those whose layers for multi-token prediction both pinned versions of llama.cpp can run.
_DRAFTING = ("qwen35", "qwen35moe")


class _Keys:
    def __init__(self, metadata: Mapping[str, Any]) -> None:
        self.architecture = str(metadata.get("general.architecture", ""))
        self.values = {key.removeprefix(f"{self.architecture}."): value for key, value in metadata.items()}

    def at(self, key: str, layer: int, default: int = 0) -> int:
        """Return a key's value for one layer. A key may have one value, or one for each layer."""
        value = self.values.get(key, default)
        number = int((value[layer] if layer < len(value) else default) if isinstance(value, list) else value)
        if number < 0:
            raise ValueError(key)
        return number

    def most(self, key: str, default: int = 0) -> int:
        value = self.values.get(key)
        return max(self.at(key, layer, default) for layer in range(len(value or [0]) if isinstance(value, list) else 1))


def dimensions(metadata: Mapping[str, Any]) -> int:
    """Return the length of the vectors that a model makes. Some end in a projection."""
    keys = _Keys(metadata)
    return keys.most("embedding_length_out") or keys.most("embedding_length")


def draft_width(metadata: Mapping[str, Any]) -> int:
    """Return the cached values for each token in the last layers, which predict further tokens, or 0."""
    keys = _Keys(metadata)
    if keys.architecture not in _DRAFTING:
        return 0
    heads = keys.most("attention.head_count_kv", keys.most("attention.head_count"))
    return keys.most("nextn_predict_layers") * heads * sum(_lengths(keys).values())


def of(metadata: Mapping[str, Any]) -> Shape:
    keys = _Keys(metadata)
    pooling = keys.values.get("pooling_type", -1)
    shape = Shape(
        architecture=keys.architecture,
        trained_context=keys.most("context_length"),
        layers=keys.most("block_count"),
        causal=bool(keys.most("attention.causal", 1)) and "bert" not in keys.architecture,
        pooling=_POOLINGS[pooling] if pooling in range(len(_POOLINGS)) else "",
        window=keys.most("attention.sliding_window"),
    )
    if shape.layers > MAX_LAYERS:
        raise ValueError("block_count")
    shape.working_width = 8 * keys.most("embedding_length") + 3 * keys.most("feed_forward_length")
    if shape.causal:
        shape.working_width += keys.most("tokenizer.ggml.tokens")
        borrowed = keys.most("attention.shared_kv_layers") + keys.most("nextn_predict_layers")
        for layer in range(shape.layers - borrowed):
            _add_layer(shape, keys, layer)
    return shape


def _add_layer(shape: Shape, keys: _Keys, layer: int) -> None:
    heads = keys.at("attention.head_count_kv", layer, keys.at("attention.head_count", layer))
    interval = keys.most("full_attention_interval")
    if not heads or (interval and (layer + 1) % interval):
        inner, size = keys.most("ssm.inner_size"), keys.most("ssm.state_size")
        history = max(0, keys.most("ssm.conv_kernel") - 1) * (inner + 2 * keys.most("ssm.group_count") * size)
        shape.state += history + size * inner
        return
    windowed = bool(shape.window) and _is_windowed(keys, layer)
    lengths = [keys.most(f"attention.{kind}_length_swa", n) if windowed else n for kind, n in _lengths(keys).items()]
    if keys.most("attention.key_length_mla"):  # The values are a view of the compressed keys.
        del lengths[1]
    shape.quantisable &= not any(length % 32 for length in lengths)
    if windowed:
        shape.window_width += heads * sum(lengths)
    else:
        shape.full_width += heads * sum(lengths)


def _lengths(keys: _Keys) -> dict[str, int]:
    usual = keys.most("embedding_length") // max(1, keys.most("attention.head_count"))
    return {kind: keys.most(f"attention.{kind}_length", usual) for kind in ("key", "value")}


def _is_windowed(keys: _Keys, layer: int) -> bool:
    key = "attention.sliding_window_pattern"
    if isinstance(keys.values.get(key), list):
        return bool(keys.at(key, layer))
    period = keys.most(key, _WINDOW_PERIODS.get(keys.architecture, 1))
    return not period or bool((layer + 1) % period)
