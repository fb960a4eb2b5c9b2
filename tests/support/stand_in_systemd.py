"""A stand-in for the user manager, behind `systemctl` and `journalctl`. manager_contract holds it to the real one.

It reads real unit files and runs nothing itself. `execute(unit, argv)` stands for each command of a unit: it returns
an exit status, or any other object for a process that stays.
"""

import fnmatch
import itertools
import shlex
import time
from dataclasses import dataclass, field

DEFAULT_TARGET = "default.target"


class RefusedError(Exception):
    """A program ends with this message and a status other than 0."""

    status = 1

    def __init__(self, message, printed=""):
        super().__init__(message)
        self.printed = printed


@dataclass
class Unit:
    # The file as it was loaded. None if there was none.
    text: str | None
    state: str = "inactive"
    pid: int = 0
    since: float = 0
    process: object = None
    log: list[tuple[float, str]] = field(default_factory=list)

    def values(self, key):
        pairs = (line.partition("=") for line in (self.text or "").splitlines())
        return [value for name, _, value in pairs if name == key]


class StandInSystemd:
    def __init__(self, layout, execute):
        self.layout, self.execute = layout, execute
        self.units = {}
        # Each start and stop that took effect, such as "start bot.service".
        self.events = []
        # A manager that is killed leaves its sockets' files behind.
        self.killed = False
        self._pids = itertools.count(100)
        self._listen()

    def systemctl(self, words):
        """Carry out one command, and return what it prints."""
        if self.killed:
            raise RefusedError("Failed to connect to bus: Connection refused")
        options = [word for word in words if word.startswith("--")]
        verb, *names = (word for word in words if word not in options)
        if verb == "show":
            (wanted,) = (option.partition("=")[2].split(",") for option in options if option.startswith("--property"))
            return "\n".join(self._show(name, wanted) for name in names)
        if verb == "daemon-reload":
            for name, unit in self.units.items():
                unit.text = self._read(name)
            return ""
        act = {"start": self._start, "stop": self._stop, "restart": self._restart, "reset-failed": self._reset}
        act["try-restart"] = lambda name: self.unit(name).state != "active" or self._restart(name)
        matched = [found for name in names for found in (fnmatch.filter(self.units, name) if "*" in name else [name])]
        for name in matched:
            if name != DEFAULT_TARGET and self.unit(name).text is None and self.unit(name).state == "inactive":
                raise RefusedError(f"Unit {name} not found.")
        results = [act[verb](name) for name in matched]
        self._stop_unneeded()
        if False in results and "--no-block" not in options:
            raise RefusedError(f"Job for {matched[results.index(False)]} failed.")
        return ""

    def journalctl(self, words):
        given = dict(word.split("=", 1) for word in words if "=" in word)
        log = self.unit(given["USER_UNIT"]).log
        lines = [line for when, line in log if round(when, 6) >= float(given["--since"][1:])]
        return "\n".join(lines[-int(given["--lines"]) :])

    def log(self, name, text):
        self.unit(name).log += [(time.time(), line) for line in text.splitlines()]

    def unit(self, name):
        """Return a unit, loading it if need be. One that is loaded is not read again until a daemon-reload."""
        unit = self.units.setdefault(name, Unit(None))
        if unit.text is None and unit.state == "inactive":
            unit.text = self._read(name)
        return unit

    def boot(self):
        """Start afresh, with nothing running. What is to start is listed before any unit runs."""
        self.units, self.killed = {}, False
        self._listen()
        listed = self._wants(DEFAULT_TARGET)
        for name in sorted(listed, key=lambda name: self.unit(name).values("DefaultDependencies") != ["no"]):
            self._start(name)

    def _listen(self):
        (self.layout.run / "systemd").mkdir(parents=True, exist_ok=True)
        for name in ("systemd/private", "bus"):
            (self.layout.run / name).touch()

    def _read(self, name):
        path = self.layout.units / name
        return path.read_text() if path.is_file() else None

    def _show(self, name, wanted):
        unit = self.unit(name)
        known = {
            "Id": name,
            "LoadState": "not-found" if unit.text is None else "loaded",
            "ActiveState": unit.state,
            "MainPID": unit.pid,
            "ActiveEnterTimestampMonotonic": round(unit.since * 1e6),
            "NeedDaemonReload": "yes" if unit.text not in (None, self._read(name)) else "no",
        }
        return "".join(f"{key}={known.get(key, '')}\n" for key in wanted)

    def _wants(self, name):
        if name == DEFAULT_TARGET:
            return sorted(path.name for path in (self.layout.units / f"{name}.wants").glob("[!.]*"))
        return self.unit(name).values("Wants")

    def _start(self, name):
        """Return whether it started. What it wants may fail without harm."""
        for wanted in self._wants(name):
            self._start(wanted)
        unit = self.unit(name)
        if name == DEFAULT_TARGET or unit.state == "active":
            return True
        if unit.text is None:
            return False
        self.events.append(f"start {name}")
        if any(self._run(name, line) != 0 for line in unit.values("ExecStartPre")):
            self._end(unit, 1)
            return False
        outcome = next((self._run(name, line) for line in unit.values("ExecStart")), None)
        if isinstance(outcome, int):
            self._end(unit, outcome)
            return outcome == 0 or unit.values("Type") != ["oneshot"]
        unit.state, unit.process, unit.since = "active", outcome, time.monotonic()
        unit.pid = next(self._pids) if outcome else 0
        return True

    def _run(self, name, line):
        words = shlex.split(line.removeprefix("+"))
        return self.execute(
            name, [w.replace("%h", str(self.layout.home)).replace("%t", str(self.layout.run)) for w in words]
        )

    def _end(self, unit, status):
        """A unit that is to be restarted waits for ever: no time passes for the stand-in."""
        unit.state = "activating" if unit.values("Restart") == ["always"] else "failed" if status else "inactive"

    def _stop(self, name):
        unit = self.unit(name)
        if unit.state in ("active", "activating"):
            self.events.append(f"stop {name}")
            unit.state, unit.pid, unit.process = "inactive", 0, None

    def _restart(self, name):
        self._stop(name)
        return self._start(name)

    def _reset(self, name):
        if self.unit(name).state == "failed":
            self.unit(name).state = "inactive"

    def _stop_unneeded(self):
        live = {name: unit for name, unit in self.units.items() if unit.state in ("active", "activating")}
        needed = {wanted for unit in live.values() for wanted in unit.values("Wants")}
        for name in live.keys() - needed:
            if live[name].values("StopWhenUnneeded") == ["yes"]:
                self._stop(name)
