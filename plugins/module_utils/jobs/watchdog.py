"""Restart what is running but hung. systemd itself restarts what has ended."""

import dataclasses
import time
from concurrent.futures import ThreadPoolExecutor

from .. import files
from ..layout import Layout
from ..model import schema
from ..model.runnable import Runnable
from ..plan.hang_detection import Observation, Watch, judge
from ..service import health
from ..state.store import Store
from ..system.systemd import Manager, UnitState


def restart_hung(stored: Store, timeout: float) -> None:
    layout, manager, services = stored.layout, Manager(stored.layout), stored.runnables()
    states = dict(zip(services, manager.states(f"{s.unit}.service" for s in services.values()).values(), strict=True))
    running = [service for name, service in services.items() if states[name].active]
    with ThreadPoolExecutor(max(1, len(running))) as pool:
        complaints = dict(pool.map(lambda s: (s.name, health.complaint(s, layout, relayed=False)), running))
    for service in running:
        problem, state = complaints[service.name], states[service.name]
        watch, hung = judge(load_watch(service.name, layout), _observe(service, state, problem, layout), timeout)
        if hung:
            with stored.lock(0):
                if manager.state(f"{service.unit}.service").get("MainPID") == state.get("MainPID"):
                    print(f"Restarting {service.name}, which is running but hung: {problem}.", flush=True)
                    manager.call("try-restart", "--no-block", f"{service.unit}.service")
        files.write(layout.launch(service.name) / "watch", files.as_json(dataclasses.asdict(watch)), durable=False)


def load_watch(name: str, layout: Layout) -> Watch:
    return schema.read(Watch, layout.launch(name) / "watch") or Watch()


def _observe(service: Runnable, state: UnitState, problem: str, layout: Layout) -> Observation:
    process, mark = state.get("MainPID"), layout.answer_mark(service.name)
    if not problem:
        files.write(mark, process.encode(), durable=False)
    loading = files.read(mark) != process.encode() and state.uptime < service.start_timeout
    return Observation(time.monotonic(), process, not problem, loading, state.cpu_seconds)
