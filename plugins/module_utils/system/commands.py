"""Run a command, and read what it prints."""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


def capture(argv: Sequence[str | Path], text: str = "", **options: Any) -> subprocess.CompletedProcess[str]:
    """Run a command with this text as its input, whatever its status. `options` go to subprocess.run."""
    options |= {"input": text} if text else {"stdin": subprocess.DEVNULL}
    return subprocess.run(argv, capture_output=True, encoding="utf-8", errors="replace", check=False, **options)


def follow(argv: Sequence[str], hear: Callable[[str], None], **options: Any) -> subprocess.CompletedProcess[str]:
    """Run a command, and pass each line to `hear` as it is printed. Errors are mixed into the output."""
    lines = []
    options |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(argv, encoding="utf-8", errors="replace", **options) as process:
        try:
            for line in process.stdout or ():
                lines.append(line)
                hear(line)
        except BaseException:
            process.kill()
            raise
    return subprocess.CompletedProcess(argv, process.returncode, "".join(lines), "")
