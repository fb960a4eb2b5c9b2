"""Read the models that take turns in one server, from a variable such as local_llm_extra_models."""

import re
from collections.abc import Mapping
from typing import Any

from ..module_utils.errors import PaddockError
from ..module_utils.model import schema
from ..module_utils.model.description import Service
from ..module_utils.model.inference import AUTO
from ..module_utils.model.sources import Model

# By an entry's key: the name of that file in a description.
_FILES = {"model": "model", "mmproj": "mmproj", "chat_template": "template"}
_KEYS = (*_FILES, *(f"{key}_sha256" for key in _FILES), "context")
# What Paddock's other models go by, and the section that llama-server keeps for itself.
_TAKEN = ("local-chat", "local-side", "local-embedding", "local-rerank", "local-speech", "whisper-1", "default")
_MOST_MODELS, _MOST_TOKENS = 64, 999_999_999


def add(service: Service, variable: str, entries: Mapping[Any, Any]) -> None:
    """Give a service the files and the context of each entry."""
    if service.inference is None:
        raise PaddockError(f"The role {service.role} has a rotation and no inference. Describe both.")
    if len(entries) > _MOST_MODELS:
        raise PaddockError(f"{variable} has {len(entries)} models. List at most {_MOST_MODELS}.")
    # By name, since the host stores them so, and another order would restart the server.
    for name, entry in sorted(entries.items(), key=lambda item: str(item[0])):
        _check_name(name, variable)
        where = f"{variable}: {name}"
        if not isinstance(entry, Mapping):
            raise PaddockError(f'{where} must be a mapping. Write it like this: {{model: "hf:owner/repository/file"}}')
        for key in entry.keys() - _KEYS:
            raise schema.unknown_key(key, _KEYS, where)
        files = {file: _file(entry, key, where) for key, file in _FILES.items()}
        if files["model"].source.lower() in ("", AUTO):
            raise PaddockError(f"{where} names no file. Give it a model, as you would give local_llm_model.")
        service.models |= {f"{name}/{file}": model for file, model in files.items()}
        service.inference.rotation[name] = _context(entry.get("context", AUTO), where)


def _check_name(name: object, variable: str) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", name, re.ASCII):
        raise PaddockError(
            f"{variable}: {str(name)[:70]!r} cannot be a model's name. Use up to 64 letters, digits and . - _, "
            "start with a letter or a digit, and put a number in quotes."
        )
    if name.lower() in _TAKEN:
        raise PaddockError(f"{variable}: the name {name} has another use. Choose another.")


def _file(entry: Mapping[Any, Any], key: str, where: str) -> Model:
    source, digest = (schema.load(str, entry.get(k, ""), f"{where}: {k}").strip() for k in (key, f"{key}_sha256"))
    return Model(source, f"{where}: {key}", digest, "other" if key == "chat_template" else "gguf")


def _context(value: object, where: str) -> int:
    word = str(value).strip().lower()
    if word == AUTO:
        return 0
    if not re.fullmatch(r"\d{1,18}", word, re.ASCII) or not 0 < int(word) <= _MOST_TOKENS:
        raise PaddockError(f"{where}: context cannot be {word[:40]!r}. Write a number of tokens, or auto.")
    return int(word)
