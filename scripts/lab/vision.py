"""Convert SmolVLM from safetensors to a GGUF model and its projector, without torch."""

from __future__ import annotations

import json
import math
from pathlib import Path

import gguf

from . import convert
from .safetensors import Tensor, read_tensors

_TEXT, _SIGHT = ("model.text_model.", "lm_head."), ("model.vision_model.", "model.connector.")
# The original cuts a picture into 17 tiles of 512 pixels, and the tests' build takes half a minute for each. This
# projector sees one, with sides shorter by this factor. That is enough for colours, and for little else.
_SHRINK = 2


def write_model(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())["text_config"]
    tensors = ((n.replace(".text_model.", "."), values) for n, values in read_tensors(source) if n.startswith(_TEXT))
    convert.write_decoder(source, target, config, tensors)


def write_projector(source: Path, target: Path) -> None:
    whole, pictures = (json.loads((source / f).read_bytes()) for f in ("config.json", "preprocessor_config.json"))
    config = whole["vision_config"]
    writer = gguf.GGUFWriter(target, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(whole["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(whole["scale_factor"])
    writer.add_vision_image_size(config["image_size"] // _SHRINK)
    writer.add_vision_patch_size(config["patch_size"])
    writer.add_vision_embedding_length(config["hidden_size"])
    writer.add_vision_feed_forward_length(config["intermediate_size"])
    writer.add_vision_block_count(config["num_hidden_layers"])
    writer.add_vision_head_count(config["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(config["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean(pictures["image_mean"])
    writer.add_vision_image_std(pictures["image_std"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, config["num_hidden_layers"])
    for original, values in read_tensors(source):
        if original.startswith(_SIGHT):
            stem, _, kind = original.rpartition(".")
            tensor = _fewer_positions(values) if stem.endswith(".position_embedding") else values
            convert.add_tensor(writer, f"{names[stem]}.{kind}", tensor, exact=".embeddings." in original)
    convert.finish(writer)


def _fewer_positions(table: Tensor) -> Tensor:
    """Keep the embedding of the first patch in each square of neighbours."""
    side, width = math.isqrt(len(table)), table.shape[1]
    return table.reshape(side, side, width)[::_SHRINK, ::_SHRINK].reshape(-1, width)
