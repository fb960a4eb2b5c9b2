"""Keep Paddock's own timers and sockets in step with their files."""

from collections.abc import Mapping

from ..errors import PaddockError
from ..render import job_units
from ..system import commands
from ..system.systemd import Manager, UnitState
from .desired import Desired


class Triggers:
    def __init__(self, desired: Desired, states: Mapping[str, UnitState], manager: Manager) -> None:
        self.manager, self.backup = manager, desired.membership.host.backup
        self.active = [unit for unit in job_units.TRIGGERS if states[unit].active]
        rewritten = [unit for unit in job_units.TRIGGERS if desired.layout.units / unit in desired.changes.pending]
        self.stopping = [unit for unit in self.active if unit in rewritten]
        wanted = (unit for unit in job_units.TRIGGERS if unit in desired.jobs)
        self.starting = [unit for unit in wanted if unit in rewritten or unit not in self.active]

    def check(self) -> None:
        for timer, name in ((job_units.BACKUP, "schedule"), (job_units.BACKUP_CHECK, "check_schedule")):
            schedule = getattr(self.backup, name)
            if timer in self.starting and commands.capture(["systemd-analyze", "calendar", "--", schedule]).returncode:
                raise PaddockError(f"paddock_backup_{name}: {schedule!r} is no time. Try daily, or 03:30.")

    def steps(self) -> list[str]:
        stops = [f"stop {unit}" for unit in self.stopping if unit not in self.starting]
        return stops + [f"start {unit}" for unit in self.starting]

    def stop(self) -> None:
        self.manager.stop(self.stopping)

    def start(self) -> None:
        if self.starting:
            self.manager.call("start", *self.starting)

    def stop_new(self) -> None:
        self.manager.stop(self.starting)

    def restart_previous(self) -> None:
        if self.active:
            self.manager.call("start", *self.active)
