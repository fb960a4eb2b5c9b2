"""`paddock plan`, `pause` and `resume`: who takes the host's memory."""

import argparse

from .. import files
from ..deploy import memory_plan
from ..deploy.reconcile import reconcile
from ..deploy.request import Request
from ..errors import PaddockError
from ..model.runnable import Runnable
from ..plan import memory_report, models
from ..render import units
from ..state.store import Store
from ..system.systemd import Manager
from . import lifecycle, output


def plan(options: argparse.Namespace, stored: Store) -> output.Report:
    if not any(service.inference or service.chat_models.names for service in stored.present()):
        raise PaddockError("This host has no inference service to plan for. Add one to paddock_services.")
    steps = []
    if options.redo:
        output.note("Choosing again. A new model may take a while to download.")
        steps = reconcile(Request(replan=True), stored.layout)["steps"]
    services = stored.present()
    room = memory_plan.room(services)
    devices = memory_report.report(services, room)
    leaving = models.prompts_that_leave(services)
    data = {"devices": devices, "steps": steps, "remarks": room.hardware.remarks, "prompts_leaving": leaving}
    return output.Report(data, [*steps, *memory_report.table(devices), *room.hardware.remarks, *leaving])


def pause(options: argparse.Namespace, stored: Store) -> None:
    manager = Manager(stored.layout)
    with stored.lock(lifecycle.LOCK_SECONDS):
        chosen = named(options.service, stored) or [service for service in stored.runnables().values() if service.cards]
        running = [service for service in chosen if manager.state(f"{service.unit}.service").wanted]
        for service in running:
            files.write(stored.layout.pause_mark(service.name), b"", durable=False)
        manager.stop(units.names(*running))
    for service in running:
        output.say(f"{service.name} is paused, until paddock resume or the next boot.")
    if not running:
        no_gpu = "No service uses a GPU. Name one to pause it all the same."
        output.say("Nothing is running there." if chosen else no_gpu)


def resume(options: argparse.Namespace, stored: Store) -> None:
    """Start the paused services. One that cannot start, because the card is still full, stays paused."""
    with stored.lock(lifecycle.LOCK_SECONDS):
        chosen = named(options.service, stored) or stored.runnables().values()
        paused = [service for service in chosen if stored.layout.pause_mark(service.name).exists()]
        for service in paused:
            try:
                lifecycle.relaunch(service, stored)
            except PaddockError as error:
                Manager(stored.layout).stop(units.names(service))
                files.write(stored.layout.pause_mark(service.name), b"", durable=False)
                raise PaddockError(f"{error}\nIt stays paused.") from None
    if not paused:
        output.say("Nothing is paused.")


def named(names: list[str], stored: Store) -> list[Runnable]:
    return [stored.runnable(stored.description(name).name) for name in dict.fromkeys(names)]
