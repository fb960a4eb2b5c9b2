"""Have the host's own copy of Paddock do something. It is the one that made the host's sandboxes and its state."""

import json
import subprocess
from typing import Any

from ..errors import PaddockError
from ..layout import Layout


def paddock(layout: Layout, part: str, command: str, *words: str) -> dict[str, Any]:
    """Run a `paddock` command and return its JSON. Only a copy with the package `part` is new enough."""
    if not (layout.code / "paddock" / part).is_dir():
        raise PaddockError(f"{layout.user} has no Paddock with `{command}` on this host. Run site.yml first.")
    argv = [str(layout.commands / "paddock"), command, "--json", *words]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise PaddockError(done.stderr.strip().removeprefix("paddock: "))
    result = dict(json.loads(done.stdout))
    if result.get("problems"):
        raise PaddockError("\n".join([*result["steps"], *result["notes"], *result["problems"]]))
    return result
