"""Run a command, and read what it prints."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def capture(argv: Sequence[str | Path], text: str = "", **options: Any) -> subprocess.CompletedProcess[str]:
    """Run a command with this text as its input, whatever its status. `options` go to subprocess.run."""
    options |= {"input": text} if text else {"stdin": subprocess.DEVNULL}
    return subprocess.run(argv, capture_output=True, encoding="utf-8", errors="replace", check=False, **options)
