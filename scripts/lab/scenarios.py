"""Run both Molecule scenarios at once: the fleet's spends much of its time waiting for hosts."""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from . import demo
from .common import ROOT, STATE, LabError, say

LOG = STATE / "fleet.log"
# Each molecule.yml has pytest write these.
REPORTS = {name: STATE / f"{name}.xml" for name in ("default", "fleet")}
_MOST_TESTS, _MOST_CHARACTERS = 5, 400


def main() -> None:
    STATE.mkdir(exist_ok=True)
    for report in REPORTS.values():
        report.unlink(missing_ok=True)
    say(f"The fleet scenario runs alongside. Its output goes to {LOG.relative_to(ROOT)}, and is shown if it fails.")
    try:
        with (
            LOG.open("wb") as log,
            subprocess.Popen(_molecule("fleet"), cwd=ROOT, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as fleet,
        ):
            default = subprocess.run(_molecule("default"), cwd=ROOT, stdin=subprocess.DEVNULL, check=False)
        if fleet.returncode:
            print(LOG.read_text(errors="replace"), flush=True)
        else:
            say("The fleet scenario passed")
    finally:
        demo.tidy()
    failed = [name for name, status in {"default": default.returncode, "fleet": fleet.returncode}.items() if status]
    if failed:
        causes = [line for name in failed for line in failures(REPORTS[name])]
        raise LabError("\n".join([f"Molecule failed in: {', '.join(failed)}.", *causes]))


def failures(report: Path) -> list[str]:
    """The first failed tests, a line each. Their own output lies far above, before the hosts' removal."""
    cases = ElementTree.parse(report).iter("testcase") if report.exists() else iter(())
    lines = [
        f"{case.get('name')}: {_cause(fault.text or '')}"
        for case in cases
        for fault in case
        if fault.tag in ("failure", "error")
    ]
    more = len(lines) - _MOST_TESTS
    return lines[:_MOST_TESTS] + [f"... and {more} more"] * (more > 0)


def _cause(traceback: str) -> str:
    """What pytest marks as the error. Of a playbook's output, only its failure."""
    error = " ".join(" ".join(re.findall(r"^E (.*)", traceback, re.MULTILINE)).split())
    return error[max(0, error.find("fatal:")) :][:_MOST_CHARACTERS]


def _molecule(scenario: str) -> list[str]:
    return [str(Path(sys.executable).with_name("molecule")), "test", f"--scenario-name={scenario}"]
