"""Convert Llama and BERT models from safetensors to GGUF, without torch."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gguf

from .safetensors import Tensor, read_tensors


def write_llama(source: Path, target: Path) -> None:
    write_decoder(source, target, json.loads((source / "config.json").read_bytes()), read_tensors(source))


def write_decoder(source: Path, target: Path, config: dict[str, Any], tensors: Iterable[tuple[str, Tensor]]) -> None:
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    _add_shape(writer, config, head_size)
    _add_tokenizer(writer, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for original, values in tensors:
        name = names.get_name(original, try_suffixes=(".weight",))
        if name is None:
            raise ValueError(f"llama.cpp has no tensor that matches {original}")
        add_tensor(writer, name, _interleave(values, head_size) if ".attn_q." in name or ".attn_k." in name else values)
    finish(writer)


def write_bert(source: Path, target: Path) -> None:
    """A model with a classifier becomes a reranker, and any other an embedding model."""
    config = json.loads((source / "config.json").read_bytes())
    tensors = {name.removeprefix("bert."): values for name, values in read_tensors(source)}
    ranks = "classifier.weight" in tensors
    writer = gguf.GGUFWriter(target, "bert")
    _add_sizes(writer, config)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.RANK if ranks else gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    _add_word_pieces(writer, source)
    writer.add_add_sep_token(not ranks)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    head = {"pooler.dense": "cls", "classifier": "cls.output"}
    for original, values in tensors.items():
        stem, _, kind = original.rpartition(".")
        if ranks or stem not in head:
            writer.add_tensor(f"{head.get(stem) or names[stem]}.{kind}", values)
    finish(writer)


def add_tensor(writer: gguf.GGUFWriter, name: str, values: Tensor, *, exact: bool = False) -> None:
    """Add a matrix as Q8_0, unless it has to be exact, and anything else as it is."""
    kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 and not exact else gguf.GGMLQuantizationType.F32
    writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any], head_size: int) -> None:
    _add_sizes(writer, config)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_word_pieces(writer: gguf.GGUFWriter, source: Path) -> None:
    """BERT marks the pieces that continue a word. llama.cpp marks those that start one."""
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    control = {entry["content"] for entry in tokenizer["added_tokens"]}
    pieces = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("bert")
    writer.add_token_list([p if p in control else f"\u2581{p}".removeprefix("\u2581##") for p in pieces])
    writer.add_token_types([gguf.TokenType.CONTROL if p in control else gguf.TokenType.NORMAL for p in pieces])
    for role, piece in {"bos": "CLS", "eos": "SEP", "sep": "SEP", "unk": "UNK", "pad": "PAD"}.items():
        getattr(writer, f"add_{role}_token_id")(ids[f"[{piece}]"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer, settings = (json.loads((source / f"tokenizer{end}.json").read_bytes()) for end in ("", "_config"))
    ids = tokenizer["model"]["vocab"] | {entry["content"]: entry["id"] for entry in tokenizer["added_tokens"]}
    control = {entry["id"] for entry in tokenizer["added_tokens"] if entry["special"]}
    by_id = dict(sorted((number, token) for token, number in ids.items()))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(list(by_id.values()))
    writer.add_token_types([gguf.TokenType.CONTROL if n in control else gguf.TokenType.NORMAL for n in by_id])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])


def _interleave(matrix: Tensor, head_size: int) -> Tensor:
    """Transformers stores a head's rotary pairs in two halves; llama.cpp wants them side by side."""
    return matrix.reshape(-1, 2, head_size // 2, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)
