"""`make bench`: time Paddock beside a bare equivalent, on the demo host."""

from __future__ import annotations

import json
import shlex
import sys
from pathlib import Path

from .common import run, say
from .demo import HOST, OWNER


def main() -> int:
    say(f"Measuring, on {run(*HOST.ssh(OWNER), 'nproc')} cores")
    timers = Path(__file__).with_name("timers.py").read_text()
    results = json.loads(run(*HOST.ssh(OWNER), shlex.join(["python3", "-c", timers])))
    ratio = {name: result["paddock"] / result["bare"] for name, result in results.items()}
    added = results["request"]["paddock"] - results["request"]["bare"]
    rows = {
        "exec": ("`exec -- true`, ms", f"{ratio['exec']:.2f} times", "at most 5", ratio["exec"] <= 5),
        "request": ("A request, ms", f"{added:.2f} ms longer", "under 1", added < 1),
        "tokens": ("Tokens a second", f"{ratio['tokens']:.3f} times", "at least 0.97", ratio["tokens"] >= 0.97),
    }
    print("| Work | Paddock | Bare | Difference | Target | Rounds |\n|---|---|---|---|---|---|")
    for name, (work, difference, target, met) in rows.items():
        ours, bare, rounds = results[name].values()
        print(f"| {work} | {ours:.2f} | {bare:.2f} | {difference} | {target}{'' if met else ': MISSED'} | {rounds} |")
    return int(not all(met for *_, met in rows.values()))


if __name__ == "__main__":
    sys.exit(main())
