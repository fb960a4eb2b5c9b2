"""Run both Molecule scenarios at once: the fleet's spends much of its time waiting for hosts."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from . import demo
from .common import ROOT, STATE, LabError, say

LOG = STATE / "fleet.log"


def _molecule(scenario: str) -> list[str]:
    return [str(Path(sys.executable).with_name("molecule")), "test", f"--scenario-name={scenario}"]


def main() -> None:
    STATE.mkdir(exist_ok=True)
    say(f"The fleet scenario runs alongside. Its output goes to {LOG.relative_to(ROOT)}, and is shown at the end.")
    try:
        with (
            LOG.open("wb") as log,
            subprocess.Popen(_molecule("fleet"), cwd=ROOT, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as fleet,
        ):
            default = subprocess.run(_molecule("default"), cwd=ROOT, stdin=subprocess.DEVNULL, check=False)
        print(LOG.read_text(errors="replace"), flush=True)
    finally:
        demo.tidy()
    failed = [name for name, status in {"default": default.returncode, "fleet": fleet.returncode}.items() if status]
    if failed:
        raise LabError(f"Molecule failed in: {', '.join(failed)}.")
