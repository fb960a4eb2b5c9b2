"""`dimensions` for embeddings, which llama-server ignores: a vector's first values, brought back to length 1."""

import array
import base64
import math
from typing import Any

from ..exchange import RequestError


def asked(request: dict[str, Any]) -> int:
    """Return how many values each vector is to have. 0 means all."""
    count = request.get("dimensions")
    if count is not None and (isinstance(count, bool) or not isinstance(count, int) or count < 1):
        raise RequestError(400, "dimensions must be a positive whole number.", "dimensions")
    return count or 0


def shorten(reply: dict[str, Any], count: int) -> None:
    for item in reply["data"]:
        packed = isinstance(item["embedding"], str)
        values = array.array("f", base64.b64decode(item["embedding"])) if packed else item["embedding"]
        if count > len(values):
            raise RequestError(400, f"dimensions can be at most {len(values)} with this model.", "dimensions")
        length = math.hypot(*values[:count]) or 1
        short = [value / length for value in values[:count]]
        item["embedding"] = base64.b64encode(array.array("f", short)).decode() if packed else short
