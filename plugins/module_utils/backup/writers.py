"""Stop the services that write data, and start them again just as they were."""

import contextlib
import os
import signal
from collections.abc import Iterator

from .. import files, interrupts
from ..errors import PaddockError, explain
from ..install import artefacts, own_code
from ..model.runnable import Runnable
from ..render import bwrap_args, units
from ..service import fingerprints, health, sandbox_setup
from ..state import journal, userfiles
from ..state.changes import Changes
from ..state.store import Store
from ..system.systemd import Manager


class Writers:
    """The caller holds the host's lock."""

    def __init__(self, stored: Store) -> None:
        self.stored, self.layout, self.manager = stored, stored.layout, Manager(stored.layout)
        every = [stored.runnable(s.name) for s in stored.present() if s.installed and not (s.inference or s.on_demand)]
        running = [service for service in every if self.manager.state(f"{service.unit}.service").wanted]
        # By name, why a service is left running.
        self.spared = {s.name: why for s in running if (why := self._obstacle(s))}
        self.stopping = [service for service in every if service.name not in self.spared]
        self.returning = [service for service in running if service.name not in self.spared]
        # What was wrong with those that did not come back.
        self.failures: list[str] = []

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        """Stop them for the block. The journal starts them even if this process is killed. Ctrl-Z would not."""
        resuming = {f"{service.unit}.service": service.name for service in self.returning}
        log = journal.Journal(self.layout, journal.Record(running=list(resuming), resuming=resuming))
        with interrupts.handled(signal.SIGTSTP, signal.SIG_IGN):
            log.begin(Changes(), own_code.folder(self.layout))
            try:
                self.manager.stop(unit for service in self.stopping for unit in units.with_exec_units(service))
                yield
            finally:
                for service in sorted(self.returning, key=lambda service: len(service.grants)):
                    self._resume(service)
                log.commit()

    def _resume(self, service: Runnable) -> None:
        environment: dict[str, str] = {}
        with contextlib.suppress(PaddockError):  # One that was failing to start goes back to trying.
            environment |= self.stored.managed_environment(service.name)
            environment |= userfiles.in_force(service, self.layout).environment
        try:
            files.write(self.layout.resume_mark(service.name), b"", durable=False)
            health.restart(service, self.manager, environment)
        except (PaddockError, OSError) as error:
            self.failures.append(explain(error))
        finally:
            self.layout.resume_mark(service.name).unlink(missing_ok=True)

    def _obstacle(self, service: Runnable) -> str:
        """Say what would keep a service from starting again as it is now, if anything."""
        if not self.manager.state(f"{service.unit}.service").active:
            return ""  # It has nothing to lose.
        own = {mount.path for mount in bwrap_args.own_folders(service.name, self.layout, shared=service.sees_shared)}
        try:
            self.stored.managed_environment(service.name)
            sandbox_setup.vet_mounts(service, userfiles.in_force(service, self.layout), self.layout)
        except (PaddockError, OSError) as error:
            return explain(error)
        if lost := own.intersection(fingerprints.lost_folders(service.name, self.layout)):
            return f"{min(lost)} is not the folder that it started with. Put that back, or restart the service."
        if not os.path.exists(service.executable) or artefacts.missing_file(service.read_only, self.layout):
            return "Its program has lost files. Run site.yml."
        return ""
