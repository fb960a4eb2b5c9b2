"""Read the start of a model file, from a disk or a download, within fixed bounds."""

import hashlib
import math
import re
import struct
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import PaddockError
from . import shapes
from .inference import MIB, ModelHeader

MAX_HEADER_BYTES = 64 * MIB
_MAX_ENTRIES = 65_536
_MAX_ARRAY = 2_000_000
_SAMPLE_BYTES = 64 * 1024
_MAGIC = {"gguf": b"GGUF", "ggml": b"lmgg"}
_KINDS = {"gguf": "a GGUF file", "ggml": "a whisper.cpp model"}

_STRING, _ARRAY = 8, 9
_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
# Values and bytes in a block, by ggml's number for a tensor's type.
_BLOCKS = {0: (1, 4), 1: (1, 2), 2: (32, 18), 3: (32, 20), 6: (32, 22), 7: (32, 24), 8: (32, 34), 10: (256, 84)}
_BLOCKS |= {11: (256, 110), 12: (256, 144), 13: (256, 176), 14: (256, 210), 20: (32, 18), 23: (256, 136)}
_BLOCKS |= {30: (1, 2), 39: (32, 17)}
_SMALLEST_BLOCK = (8, 1)


class _Reader:
    def __init__(self, read: Callable[[int], bytes], size: int, where: str) -> None:
        self.source, self.size, self.where = read, size, where
        self.position = 0
        self.digest = hashlib.sha256(str(size).encode())

    def take(self, count: int) -> bytes:
        if self.position + count > self.size:
            raise PaddockError(f"{self.where} is truncated: it ends inside its header. Download it again.")
        if self.position + count > MAX_HEADER_BYTES:
            raise self.damaged(f"its header is longer than {MAX_HEADER_BYTES // MIB} MiB")
        data = self.source(count)
        if len(data) < count:
            raise ConnectionError("the connection was cut")
        self.position += count
        self.digest.update(data)
        return data

    def number(self, code: str, most: float = math.inf) -> Any:
        (value,) = struct.unpack(f"<{code}", self.take(struct.calcsize(code)))
        if value > most:
            raise self.damaged("a count in its header is out of all proportion")
        return value

    def text(self) -> str:
        return self.take(self.number("Q", MAX_HEADER_BYTES)).decode(errors="replace")

    def value(self, kind: int) -> Any:
        """Read one value. A long array, such as a vocabulary, gives only its length."""
        if kind in _SCALARS:
            return self.number(_SCALARS[kind])
        if kind == _STRING:
            return self.text()[:256]
        item = self.number("I") if kind == _ARRAY else None
        if item != _STRING and item not in _SCALARS:
            raise self.damaged("its header has a value of an unknown type")
        count = self.number("Q", _MAX_ARRAY)
        if item == _STRING:
            for _item in range(count):
                self.take(int.from_bytes(self.take(8), "little"))
            return count
        code = f"<{count}{_SCALARS[item]}"
        data = self.take(struct.calcsize(code))
        return list(struct.unpack(code, data)) if count <= shapes.MAX_LAYERS else count

    def damaged(self, how: str) -> PaddockError:
        return PaddockError(f"{self.where} is damaged: {how}. Download it again.")


def read_header(read: Callable[[int], bytes], size: int, kind: str, where: str) -> ModelHeader:
    """Read a model's header, and refuse a file that is not whole, or not a model of this kind."""
    reader = _Reader(read, size, where)
    start = reader.take(min(4, size))
    if start != _MAGIC.get(kind):
        _refuse_impostor(start + reader.take(min(size, 512) - len(start)), kind, where)
    header = ModelHeader(size, "", dimensions=0, layer_experts=[])
    if kind == "gguf":
        if reader.number("I") not in (2, 3):
            raise PaddockError(f"{where} is in a GGUF version that llama.cpp does not read. Use a newer file.")
        tensors, entries = reader.number("Q", _MAX_ENTRIES), reader.number("Q", _MAX_ENTRIES)
        metadata = {reader.text()[:256]: reader.value(reader.number("I")) for _entry in range(entries)}
        sizes = _check_tensors(reader, tensors, metadata.get("general.alignment", 32))
        header.expert_bytes, header.layer_experts = _experts(sizes)
        # The tensors of a split file's last layers are in another part.
        drafts = any(".nextn." in name for name in sizes) or metadata.get("split.count", 1) not in (0, 1)
        try:
            header.shape, header.dimensions = shapes.of(metadata), shapes.dimensions(metadata)
            header.draft_width = shapes.draft_width(metadata) if drafts else 0
        except (TypeError, ValueError, ArithmeticError):
            raise reader.damaged("its header describes no possible model") from None
    reader.take(min(_SAMPLE_BYTES, min(size, MAX_HEADER_BYTES) - reader.position))
    header.mark = reader.digest.hexdigest()[:16]
    return header


def _experts(sizes: Mapping[str, int]) -> tuple[int, list[int]]:
    """Return the bytes of all experts, and of each layer's."""
    experts = {name: size for name, size in sizes.items() if "_exps." in name}
    layers: list[int] = []
    for name, size in experts.items():
        if (number := re.match(r"blk\.(\d{1,4})\.", name, re.ASCII)) and (layer := int(number[1])) < shapes.MAX_LAYERS:
            layers += [0] * (layer + 1 - len(layers))
            layers[layer] += size
    return sum(experts.values()), layers


def _refuse_impostor(start: bytes, kind: str, where: str) -> None:
    words = start.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not start:
        raise PaddockError(f"{where} is empty. Download it again.")
    if words.startswith((b"<!doctype", b"<html", b"<head", b"<?xml", b"<!--")):
        raise PaddockError(f"{where} is an HTML page, not a model. Use the file's download link, not its page.")
    if words.startswith(b"version https://git-lfs"):
        raise PaddockError(f"{where} is a Git LFS pointer, not a model. Run git lfs pull.")
    if kind in _KINDS:
        raise PaddockError(f"{where} is not {_KINDS[kind]}. Choose a file in that format.")


def _check_tensors(reader: _Reader, count: int, alignment: object) -> dict[str, int]:
    """See that the file is long enough for its tensors, and return the bytes of each."""
    end, sizes = 0, {}
    for _tensor in range(count):
        name = reader.text()
        values = math.prod(reader.number("Q") for _axis in range(reader.number("I", 4)))
        block_values, block_bytes = _BLOCKS.get(reader.number("I"), _SMALLEST_BLOCK)
        length = values // block_values * block_bytes
        end = max(end, reader.number("Q") + length)
        sizes[name[:256]] = length
    if not isinstance(alignment, int) or alignment < 1:
        raise reader.damaged("its alignment is not a positive number")
    needed = reader.position + -reader.position % alignment + end
    if count and reader.size < needed:
        raise PaddockError(f"{reader.where} is truncated: it has {reader.size} of {needed} bytes. Download it again.")
    return sizes
