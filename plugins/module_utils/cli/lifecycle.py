"""install, uninstall, start, stop and restart."""

import dataclasses

from ..deploy.reconcile import reconcile
from ..deploy.request import Request
from ..errors import PaddockError
from ..layout import INSIDE_RUN
from ..model.runnable import Runnable
from ..render import units
from ..sandbox import session
from ..service import fingerprints, health, ports, sandbox_setup, transient
from ..state import environments, userfiles
from ..state.store import Store
from ..system.systemd import Manager

LOCK_SECONDS = 60


def install(name: str, stored: Store, *, start: bool, new_config: bool) -> None:
    service = dataclasses.replace(stored.description(name), state="started")
    stored.layout.pause_mark(name).unlink(missing_ok=True)
    result = reconcile(Request([service], start=start and not new_config, new_config=new_config), stored.layout)
    for path in result["kept"]:
        print(f"Kept {path}", flush=True)
    if stored.description(name).dormant:
        raise PaddockError(f"{name} has nothing to offer. It starts by itself with one of: {', '.join(service.needs)}.")
    runnable = stored.runnable(name)
    if new_config and runnable.config_path and not runnable.config_path.startswith("/"):
        reset = [*INSIDE_RUN, "sandbox.merge", str(stored.layout.data_home(name) / runnable.config_path)]
        session.run(transient.cached_exec_spec(name, stored), reset)
    if new_config and start:
        result = reconcile(Request([service]), stored.layout)
    for note in result["notes"]:
        print(note)
    print(f"{name} is installed, and {'answers' if start else 'stopped'}.")


def uninstall(name: str, stored: Store) -> None:
    reconcile(Request([dataclasses.replace(stored.description(name), state="uninstalled")]), stored.layout)
    print(f"{name} is uninstalled. Its data stays in {stored.layout.data_home(name)}.")


def start(name: str, stored: Store) -> None:
    """Start a service. A running one is left alone, unless its settings have changed or it does not answer."""
    with stored.lock(LOCK_SECONDS):
        service, manager = stored.runnable(name), Manager(stored.layout)
        state = manager.state(f"{service.unit}.service")
        if state.active and in_force(service, stored):
            manager.call("start", f"{service.unit}.service")  # Brings back what it wants beside it.
            if not health.await_answer(service, manager, max(10.0, service.start_timeout - state.uptime)):
                print(f"{name} answers.")
                return
        relaunch(service, stored)


def restart(name: str, stored: Store) -> None:
    with stored.lock(LOCK_SECONDS):
        relaunch(stored.runnable(name), stored)


def stop(name: str, stored: Store) -> None:
    with stored.lock(LOCK_SECONDS):
        Manager(stored.layout).stop(units.names(stored.runnable(name)))
        stored.layout.pause_mark(name).unlink(missing_ok=True)
    print(f"{name} is stopped.")


def in_force(service: Runnable, stored: Store) -> bool:
    """Tell whether it was started with the user's files as they are now, and its folders are still there."""
    choices = userfiles.read(service, stored.layout)
    same = fingerprints.started_with(service.name, stored.layout)[1] == fingerprints.choices_fingerprint(choices)
    return same and not fingerprints.lost_a_folder(service.name, stored.layout)


def relaunch(service: Runnable, stored: Store) -> None:
    """Restart a service, after checks, so that a mistake in the user's files leaves a running one alone."""
    manager = Manager(stored.layout)
    choices = userfiles.read(service, stored.layout)
    sandbox_setup.vet_mounts(service, choices, stored.layout)
    ports.refuse_taken([service], ports.held_now(stored.runnables(), manager))
    remarks = health.restart(
        service, manager, environments.stored_environment(service.name, stored) | choices.environment
    )
    print(*remarks, f"{service.name} answers.", sep="\n")
