"""The file that tells llama-server, in router mode, of each model that it may load."""

from collections.abc import Mapping

from ..errors import PaddockError
from ..model.inference import Choice
from . import memory

_FLAGS = {"model": "model", "mmproj": "mmproj", "template": "chat-template-file"}


def text(choice: Choice, paths: Mapping[str, str]) -> str:
    """Return a section for each model. `paths` has where the server finds each file."""
    lines = []
    for name in choice.rotation:
        member = memory.member(choice, name)
        lines += [f"[{name}]", f"ctx-size = {member.context}"]
        if memory.draft_width(member):  # This adds to the kinds of speculation that the environment names.
            lines += ["spec-type = draft-mtp", f"spec-draft-n-max = {memory.DRAFT_TOKENS}"]
        for file, model in member.models.items():
            path = paths[f"{name}/{file}"]
            if {"#", ";"} & {*path} or path != path.strip() or not path.isprintable():
                raise PaddockError(
                    f"{model.variable} is at {path!r}, and llama-server cannot read a path with # or ; or a space at "
                    "its end from its list of models. Rename or move the file."
                )
            lines.append(f"{_FLAGS[file]} = {path}")
    return "".join(f"{line}\n" for line in lines)
