"""Read a model's weights with numpy alone."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[np.float32]


def read_tensors(folder: Path) -> Iterator[tuple[str, Tensor]]:
    """Yield those that hold 32-bit or bfloat16 numbers. The latter are the upper halves of the former."""
    with (folder / "model.safetensors").open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        for name, entry in json.loads(file.read(length)).items():
            if entry.get("dtype") in ("F32", "BF16"):
                begin, end = entry["data_offsets"]
                file.seek(8 + length + begin)
                words = np.frombuffer(file.read(end - begin), dtype="<u4" if entry["dtype"] == "F32" else "<u2")
                whole = np.left_shift(words, 32 - 8 * words.itemsize, dtype=np.uint32)
                yield name, whole.view(np.float32).reshape(entry["shape"])
