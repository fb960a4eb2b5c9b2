"""Cache sizes, against llama-server's logs or, for sliding-window and latent attention, its source."""

import pytest

from plugins.module_utils.plan.memory import cache_bytes
from tests.support import ggufs

MIB = 2**20


def shape(keys, architecture="llama"):
    return ggufs.profile(keys, architecture=architecture).shape


@pytest.mark.parametrize(("kind", "mib"), [("f16", 135.00), ("q8_0", 71.72), ("q4_0", 37.97)])
def test_plain_attention(kind, mib):
    assert round(cache_bytes(shape(ggufs.SMOL), 3, 2048, kind, 512) / MIB, 2) == mib


@pytest.mark.parametrize(
    ("keys", "kib_a_token", "mib_a_slot", "gib"),
    [(ggufs.QWEN_35B, 20, 63, (4.6, 2.4)), (ggufs.QWEN_9B, 32, 50, (7.3, 3.9))],
)
def test_hybrid_models_cache_only_their_attention_layers(keys, kib_a_token, mib_a_slot, gib):
    model = shape(keys)
    state = cache_bytes(model, 1, 0, "f16", 512)
    assert (round(state / MIB), cache_bytes(model, 1, 1, "f16", 512) - state) == (mib_a_slot, kib_a_token * 1024)
    caches = (cache_bytes(model, 3, 80128, kind, 512) - 3 * state for kind in ("f16", "q8_0"))
    assert tuple(round(size / 2**30, 1) for size in caches) == gib


def test_a_sliding_window_layer_holds_its_window_and_a_batch():
    windowed = ggufs.SMOL | {"attention.sliding_window": 1000}
    cell = 3 * 128 * 2
    assert cache_bytes(shape(windowed, "gemma3"), 2, 8192, "f16", 512) == 2 * cell * (5 * 8192 + 25 * 1536)
    assert cache_bytes(shape(windowed, "gemma3"), 1, 512, "f16", 512) == cell * 30 * 512
    assert cache_bytes(shape(windowed, "unheard-of"), 1, 8192, "f16", 512) == cell * 30 * 8192


def test_layers_may_differ_and_share():
    keys = {
        "block_count": 4,
        "attention.head_count_kv": [2, 1, 2, 1],
        "attention.sliding_window": 256,
        "attention.sliding_window_pattern": [1, 0, 1, 0],
        "attention.shared_kv_layers": 1,
        **{f"attention.{kind}_length{end}": n for kind in ("key", "value") for end, n in (("", 64), ("_swa", 32))},
    }
    assert (shape(keys).full_width, shape(keys).window_width) == (128, 256)


def test_latent_attention_caches_keys_only():
    keys = {"block_count": 27, "attention.head_count_kv": 1, "attention.key_length": 576, "attention.value_length": 512}
    assert cache_bytes(shape(keys | {"attention.key_length_mla": 192}), 1, 4096, "f16", 512) == 27 * 576 * 2 * 4096


def test_an_encoder_has_no_cache():
    assert cache_bytes(shape(ggufs.SMOL, "bert"), 1, 512, "f16", 512) == 0
