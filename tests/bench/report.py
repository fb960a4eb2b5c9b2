"""The tables in docs/performance.md."""

import os
import re
import statistics
from pathlib import Path

from ansible import release
from lab.common import ROOT

from tests.bench import race

PAGE = ROOT / "docs/performance.md"
_HEAD = "| Work | Paddock | Compared with | Result | Target |\n|---|---|---|---|---|"
_RACE_HEAD = "| Model | Work | Paddock | Ollama | Result | Rounds | Guessed | Target |\n" + "|---" * 8 + "|"
_RACE_TARGETS = {
    "reading": ("Reading a prompt", 1.3),
    "writing": ("Writing free text", 1.1),
    "editing": ("A small edit to a 40-line file", 1.5),
    "three_clients": ("Three clients at once", 1.5),
}


def rows(found):
    """Each ends with whether its target is met."""

    def at_most(key, work, other, unit, limit):
        ours, theirs = found[key]["paddock"], found[key]["bare"]
        cells = (f"{ours:.2f} {unit}", f"{other}: {theirs:.2f} {unit}", f"{ours / theirs:.2f} times")
        return work, *cells, f"at most {limit}", ours / theirs <= limit

    def faster(key, other, limit):
        ours, theirs = found[key]["paddock"], found[key]["bare"]
        cells = (f"{ours:.2f} s", f"{other}: {theirs:.2f} s", f"{theirs / ours:.2f} times faster")
        return "The same", *cells, f"at least {limit}", theirs / ours >= limit

    def longer(key, work, limit=None):
        ours, bare = found[key]["paddock"], found[key]["bare"]
        cells = (f"{ours:.2f} ms", f"a bare server: {bare:.2f} ms", f"{ours - bare:.2f} ms longer")
        return work, *cells, f"under {limit}" if limit else "", not limit or ours - bare < limit

    yield at_most("ping", "A run that changes nothing", "one `ping`", "s", 2.5)
    yield faster("roles", "ordinary roles", 12)
    yield faster("mitogen", "those, with Mitogen", 3)
    yield at_most("setting", "One changed setting", "the unchanged run and a restart", "s", 1.2)
    yield at_most("hosts", "30 hosts, for each", "3 hosts", "s", 1)
    yield at_most("controller", "The controller's memory then", "3 hosts", "MB", 10)
    yield at_most("status", "`paddock status`", "`systemctl show`", "ms", 15)
    yield at_most("exec", "`exec -- true`", "a bare sandbox", "ms", 5)
    yield longer("request", "A request", 1)
    yield longer("routed", "One through the model router", 1)
    yield longer("turn", "An assistant's turn, less the model's work")
    for key, work in (("turns", "The first token, after another's turn"), ("restart", "The same, after a restart")):
        ours, cold = found["prompts"][key], found["prompts"]["cold"]
        cells = (f"{ours:.2f} s", f"the first turn: {cold:.2f} s", f"{ours / cold:.3f} times")
        yield work, *cells, "at most 0.1", ours / cold <= 0.1
    ours, bare = found["tokens"]["paddock"], found["tokens"]["bare"]
    cells = (f"{ours:.1f}", f"a bare server: {bare:.1f}", f"{ours / bare:.3f} times")
    yield "Tokens a second", *cells, "at least 0.97", ours / bare >= 0.97
    ours, bare = found["download"]["paddock"], found["download"]["bare"]
    cells = (f"{ours:.1f} Gbit/s", f"outside the sandbox: {bare:.1f} Gbit/s", f"{ours / bare:.2f} times")
    yield "A download with no proxy variable", *cells, "at least 0.5, or 1 Gbit/s", ours / bare >= 0.5 or ours >= 1
    total = sum(found["memory"]["mean"].values())
    cells = (f"{total:.0f} MB", "", f"{found['memory']['peak']:.0f} MB at the peak")
    yield "Paddock's own idle processes", *cells, "under 170", total < 170


def race_rows(found):
    """The result is the median of the rounds' ratios, since the two sides of a round meet the same other load."""
    for size, works in found.items():
        for work, result in works.items():
            title, target = _RACE_TARGETS[work]
            if "void" in result:
                yield size, title, "", "", f"void: {result['void']}", "", "", f"at least {target}", False
                continue
            ratios = result["ratios"]
            ratio = statistics.median(ratios)
            cells = (f"{result['paddock']:.1f}", f"{result['ollama']:.1f}", f"{ratio:.2f} times")
            spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
            yield size, title, *cells, spread, f"{result['guessed']:.0%}", f"at least {target}", ratio >= target


def write(found):
    """Return whether every target is met."""
    parts = ", ".join(f"{kind} {size:.0f}" for kind, size in found["memory"]["mean"].items())
    opening = f"The controller and the host share {_machine()}, with ansible-core {release.__version__}."
    return _replace("make bench", [opening, "", _HEAD], list(rows(found)), ["", f"The idle MB are: {parts}."])


def write_race(found):
    opening = f"Tokens a second on {_machine()}, beside Ollama {race.OLLAMA}."
    return _replace("make bench ARGS=race", [opening, "", _RACE_HEAD], list(race_rows(found)), [])


def _machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{os.cpu_count()} cores{f' of {model[1]}' if model else ''}"


def _replace(mark, head, found, foot):
    table = [f"| {' | '.join(cells)}{'' if met else ': **missed**'} |" for *cells, met in found]
    text = "\n".join([*head, *table, *foot])
    before, opening, rest = PAGE.read_text().partition(f"<!-- {mark} -->\n")
    PAGE.write_text(f"{before}{opening}{text}\n{rest[rest.index('<!-- end -->') :]}")
    print(text)
    return all(met for *_, met in found)
