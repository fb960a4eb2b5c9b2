"""Run the unit tests and both Molecule scenarios, two at a time: none of them keeps two cores busy by itself."""

from __future__ import annotations

import re
import subprocess
import sys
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
_MOST_TESTS, _MOST_CHARACTERS, _MOST_OF_A_LOG = 5, 400, 1200


def main() -> None:
    STATE.mkdir(exist_ok=True)
    for report in REPORTS.values():
        report.unlink(missing_ok=True)
    say(f"The unit tests, and then the fleet's, run alongside. Their logs are in {STATE.name}.")
    shown = ["bash", "-o", "pipefail", "-c", '"$@" 2>&1 | tee -i "$0"', str(_log("default")), *_command("default")]
    try:
        with subprocess.Popen(shown, cwd=ROOT, stdin=subprocess.DEVNULL) as default:
            passed = {name: _passes_quietly(name) for name in ("unit", "fleet")} | {"default": not default.wait()}
    finally:
        demo.tidy()
    if failed := [name for name in REPORTS if not passed[name]]:
        causes = [line for name in failed for line in failures(REPORTS[name]) or failed_step(_log(name))]
        raise LabError("\n".join([f"These tests failed: {', '.join(failed)}.", *causes]))


def _command(name: str) -> list[str]:
    program, *arguments = _COMMANDS[name]
    return [str(Path(sys.executable).with_name(program)), *arguments]


def _log(name: str) -> Path:
    return STATE / f"{name}.log"


def _passes_quietly(name: str) -> bool:
    """Run with a log, and show that only if it fails."""
    with _log(name).open("wb") as log:
        done = subprocess.run(_command(name), cwd=ROOT, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=False)
    if done.returncode:
        print(_log(name).read_text(errors="replace"), flush=True)
    else:
        say(f"The {name} tests passed")
    return not done.returncode


def failed_step(log: Path) -> list[str]:
    """For a run in which no test failed: Molecule's step and its first error, or else the end of the log."""
    text = " ".join(re.sub(r"\x1b\[[\d;]*m|│", "", log.read_text(errors="replace")).split())
    if not (step := re.search(r"(\w+ ➜ \w+): Executed: Failed", text)):
        return [text[-_MOST_OF_A_LOG:]]
    output = text[: step.start()].rpartition(f"{step[1]}: Executing")[2]
    error = re.search(r"(fatal:|failed:|\[ERROR]|CRITICAL).*", output)
    return [f"{step[1]}: {(error[0] if error else output)[:_MOST_OF_A_LOG]}"]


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
