"""install, uninstall, start, stop, restart and purge."""

import argparse
import dataclasses
import sys

from ..deploy.reconcile import reconcile
from ..deploy.request import Request
from ..errors import PaddockError
from ..layout import INSIDE_RUN
from ..model.runnable import Runnable
from ..render import units
from ..sandbox import session
from ..service import fingerprints, health, ports, sandbox_setup, transient
from ..state import userfiles
from ..state.store import Store
from ..system.systemd import Manager
from . import output

LOCK_SECONDS = 60


def install(options: argparse.Namespace, stored: Store) -> None:
    name, start, new_config = options.service, not options.no_start, options.new_config
    service = dataclasses.replace(stored.description(name), state="started")
    stored.layout.pause_mark(name).unlink(missing_ok=True)
    result = reconcile(Request([service], start=start and not new_config, new_config=new_config), stored.layout)
    output.say(*(f"Kept {path}" for path in result["kept"]))
    if stored.description(name).dormant:
        raise PaddockError(f"{name} has nothing to offer. It starts by itself with one of: {', '.join(service.needs)}.")
    runnable = stored.runnable(name)
    if new_config and runnable.config_path and not runnable.config_path.startswith("/"):
        reset = [*INSIDE_RUN, "sandbox.merge", str(stored.layout.data_home(name) / runnable.config_path)]
        session.run(transient.cached_exec_spec(name, stored), reset)
    if new_config and start:
        result = reconcile(Request([service]), stored.layout)
    output.say(*result["notes"], f"{name} is installed, and {'answers' if start else 'stopped'}.")


def uninstall(options: argparse.Namespace, stored: Store) -> None:
    name = options.service
    reconcile(Request([dataclasses.replace(stored.description(name), state="uninstalled")]), stored.layout)
    output.say(f"{name} is uninstalled. Its data stays in {stored.layout.data_home(name)}.")


def start(options: argparse.Namespace, stored: Store) -> None:
    """Start a service. A running one is left alone, unless its settings have changed or it does not answer."""
    with stored.lock(LOCK_SECONDS):
        service, manager = stored.runnable(options.service), Manager(stored.layout)
        state = manager.state(f"{service.unit}.service")
        if state.active and in_force(service, stored):
            manager.call("start", f"{service.unit}.service")  # Brings back what it wants beside it.
            if not health.await_answer(service, manager, max(10.0, service.start_timeout - state.uptime)):
                output.say(f"{service.name} answers.")
                return
        relaunch(service, stored)


def restart(options: argparse.Namespace, stored: Store) -> None:
    with stored.lock(LOCK_SECONDS):
        relaunch(stored.runnable(options.service), stored)


def stop(options: argparse.Namespace, stored: Store) -> None:
    with stored.lock(LOCK_SECONDS):
        Manager(stored.layout).stop(units.names(stored.runnable(options.service)))
        stored.layout.pause_mark(options.service).unlink(missing_ok=True)
    output.say(f"{options.service} is stopped.")


def purge(options: argparse.Namespace, stored: Store) -> None:
    name = options.service
    steps = reconcile(Request(purge=[name], check=True), stored.layout)["steps"]
    if not options.yes:
        if not sys.stdin.isatty():
            raise PaddockError(f"This deletes the data of {name} for good. Add --yes to go ahead.")
        output.say(*steps, f"This cannot be undone. Type {name} to go ahead: ", end="")
        if sys.stdin.readline().strip() != name:
            raise PaddockError("Nothing was deleted.")
    notes = reconcile(Request(purge=[name]), stored.layout)["notes"]
    output.say(f"{name} and its data are gone.", *notes)


def in_force(service: Runnable, stored: Store) -> bool:
    """Tell whether it was started with the user's files as they are now, and its folders are still there."""
    choices = userfiles.read(service, stored.layout)
    same = fingerprints.started_with(service.name, stored.layout)[1] == fingerprints.choices_fingerprint(choices)
    return same and not fingerprints.lost_folders(service.name, stored.layout)


def relaunch(service: Runnable, stored: Store) -> None:
    """Restart a service, after checks, so that a mistake in the user's files leaves a running one alone."""
    manager = Manager(stored.layout)
    choices = userfiles.read(service, stored.layout)
    sandbox_setup.vet_mounts(service, choices, stored.layout)
    ports.refuse_taken([service], ports.held_now(stored.runnables(), manager))
    remarks = health.restart(service, manager, stored.managed_environment(service.name) | choices.environment)
    output.say(*remarks, f"{service.name} answers.")
