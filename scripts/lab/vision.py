"""Convert SmolVLM from safetensors to a GGUF model and its projector, without torch."""

from __future__ import annotations

import json
from pathlib import Path

import gguf

from . import convert
from .safetensors import read_tensors

_TEXT, _SIGHT = ("model.text_model.", "lm_head."), ("model.vision_model.", "model.connector.")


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
    writer.add_vision_image_size(config["image_size"])
    # The original enlarges every picture to 16 tiles. With one, a test takes a fraction of the time.
    writer.add_vision_preproc_image_size(config["image_size"])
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
            convert.add_tensor(writer, f"{names[stem]}.{kind}", values, exact=".embeddings." in original)
    convert.finish(writer)
