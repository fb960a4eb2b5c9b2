"""The units of Paddock's jobs, which look after a host between runs. None of them stays in memory."""

from pathlib import Path

from ..layout import PYTHON, PYTHON_FLAGS, Layout
from ..model.host import Host
from ..system.info import System
from . import units

RECOVERY = "paddock-recovery.service"
UPKEEP, METRICS = "paddock-upkeep.timer", "paddock-metrics.socket"
BACKUP, BACKUP_CHECK = "paddock-backup.timer", "paddock-backup-check.timer"
TRIGGERS = (UPKEEP, BACKUP, BACKUP_CHECK, METRICS)
UNITS = (*TRIGGERS, *(name.replace(".timer", ".service").replace(".socket", "@.service") for name in TRIGGERS))
# Among the ports, where the switchboard finds it.
METRICS_SOCKET = "paddock-metrics/web.sock"

_INSTALL = {"Install": [("WantedBy", "default.target")]}
# Otherwise each of their runs leaves lines in the journal.
_QUIET = [("LogLevelMax", "notice"), ("SyslogLevel", "notice")]


def render(host: Host, system: System, *, metrics: bool) -> dict[str, str]:
    pause = str(max(1, min(30, host.watchdog_seconds // 3)))
    timing = [("OnActiveSec", pause), ("OnUnitInactiveSec", pause), ("AccuracySec", "1")]
    found = _pair(UPKEEP, "watchdog and upkeep", timing, "jobs.upkeep", _QUIET + units.for_jobs(system, devices=False))
    for timer, what, command, schedule in (
        (BACKUP, "backup", "backup", host.backup.schedule),
        (BACKUP_CHECK, "check of the backups", "backup --check", host.backup.check_schedule),
    ):
        if schedule and host.backup.schedule:
            timing = [("OnCalendar", schedule), ("Persistent", "yes"), ("RandomizedDelaySec", "10min")]
            # One that hangs would keep every later one from starting.
            found |= _pair(timer, what, timing, f"cli.paddock {command}", [("TimeoutStartSec", "23h")])
    if metrics:
        listening = [("ListenStream", f"%t/paddock/ports/{METRICS_SOCKET}"), ("SocketMode", "0600")]
        listening += [("DirectoryMode", "0700"), ("Accept", "yes"), ("MaxConnections", "4")]
        answering = [("StandardInput", "socket"), ("StandardError", "journal"), ("TimeoutStartSec", "60"), *_QUIET]
        found |= _pair(METRICS, "metrics", listening, "jobs.metrics", answering + units.for_jobs(system, devices=True))
    return found


def recovery(code: Path, layout: Layout) -> str:
    """Render the unit that undoes a journal at boot, with the code that wrote it and before any service starts."""
    about = [("Description", "Paddock: undo a change that was cut short"), ("DefaultDependencies", "no")]
    start = f'{PYTHON} {" ".join(PYTHON_FLAGS)} "{units.specified(code / "run.py", layout)}" jobs.upkeep boot'
    body = [("Type", "oneshot"), ("ExecStart", start)]
    return units.text({"Unit": [*about, ("Before", "basic.target sockets.target timers.target")], "Service": body})


def _pair(trigger: str, what: str, when: units.Directives, command: str, more: units.Directives) -> dict[str, str]:
    stem, kind = trigger.split(".")
    about = [("Description", f"Paddock: {what}")]
    # A backup that has failed is worth remembering.
    forgotten = [("CollectMode", "inactive-or-failed"), ("StartLimitIntervalSec", "0")]
    collected = [] if trigger in (BACKUP, BACKUP_CHECK) else forgotten
    body = [("Type", "oneshot"), ("ExecStart", f"{units.RUN} {command}"), ("SyslogIdentifier", stem), *more]
    return {
        trigger: units.text({"Unit": about, kind.title(): when, **_INSTALL}),
        f"{stem}{'@' if kind == 'socket' else ''}.service": units.text({"Unit": about + collected, "Service": body}),
    }
