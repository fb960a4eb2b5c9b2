import os
import runpy
import subprocess
from pathlib import Path

import pytest
from lab.common import ROOT


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (["echo a | tr a b"], "b\n"),
        (["printf", "%s.", "What's 2 * 2?", ""], "What's 2 * 2?.."),
        (["printf", "%s.", "'quoted already'"], "quoted already."),
        (["-t", "echo", "a", "|", "tr", "a", "b"], "b\n"),
    ],
)
def test_the_far_shell_gets_what_was_meant(monkeypatch, words, printed):
    calls = []
    monkeypatch.setattr(Path, "exists", lambda _path: True)
    monkeypatch.setattr(os, "execvp", lambda _program, argv: calls.append(argv))
    runpy.run_path(str(ROOT / "scripts/demo-ssh"))["main"](words)
    line = " ".join(calls[0][calls[0].index("demo") + 1 :])
    assert subprocess.run(["sh", "-c", line], capture_output=True, text=True, check=True).stdout == printed
