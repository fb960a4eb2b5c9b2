"""Run the unit tests and both Molecule scenarios, two at a time: none of them keeps two cores busy by itself."""

from __future__ import annotations

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from . import demo
from .common import ROOT, STATE, LabError, say

# Each molecule.yml has pytest write its own.
REPORTS = {name: STATE / f"{name}.xml" for name in ("unit", "default", "fleet")}
_COMMANDS = {
    "unit": ["pytest", "--numprocesses=2", "--dist=worksteal", f"--junit-xml={REPORTS['unit']}", "tests/unit"],
    "default": ["molecule", "test", "--scenario-name=default"],
    "fleet": ["molecule", "test", "--scenario-name=fleet"],
}
_MOST_TESTS, _MOST_CHARACTERS = 5, 400


def main() -> None:
    STATE.mkdir(exist_ok=True)
    for report in REPORTS.values():
        report.unlink(missing_ok=True)
    say(f"The unit tests, and then the fleet's, run alongside. Their logs are in {STATE.name}.")
    try:
        with ThreadPoolExecutor(1) as alongside:
            others = {name: alongside.submit(_passes_quietly, name) for name in ("unit", "fleet")}
            try:
                passed = {"default": _passes("default")} | {name: run.result() for name, run in others.items()}
            finally:
                others["fleet"].cancel()  # After Ctrl-C, it is not to begin.
    finally:
        demo.tidy()
    if failed := [name for name in REPORTS if not passed[name]]:
        causes = [line for name in failed for line in failures(REPORTS[name])]
        raise LabError("\n".join([f"These tests failed: {', '.join(failed)}.", *causes]))


def _passes(name: str, output: int | None = None) -> bool:
    program, *arguments = _COMMANDS[name]
    argv = [str(Path(sys.executable).with_name(program)), *arguments]
    done = subprocess.run(argv, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False)
    return not done.returncode


def _passes_quietly(name: str) -> bool:
    """Run with a log, and show that only if it fails."""
    log = STATE / f"{name}.log"
    with log.open("wb") as file:
        passed = _passes(name, file.fileno())
    if passed:
        say(f"The {name} tests passed")
    else:
        print(log.read_text(errors="replace"), flush=True)
    return passed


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
