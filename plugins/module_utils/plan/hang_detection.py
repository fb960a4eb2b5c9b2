"""When the watchdog restarts a service. Times are in seconds, by the monotonic clock."""

from dataclasses import dataclass, replace

# Of one core. Below this a service is not working on anything.
_BUSY = 0.05
# The longest wait of any kind, which is also how long the switchboard waits for an answer.
_HOUR = 3600


@dataclass(frozen=True)
class Observation:
    now: float
    # Tells one start from another.
    process: str
    answers: bool
    # It has not answered since its start, and is within its time for that.
    loading: bool
    cpu_seconds: float


@dataclass(frozen=True)
class Watch:
    process: str = ""
    seen: float = 0.0
    cpu_seconds: float = 0.0
    # Since when it has not answered, and since when it has not worked either.
    silent: float | None = None
    idle: float | None = None
    restarts: int = 0
    # Restarts that came within an hour of the one before, and the time of the last.
    streak: int = 0
    restarted: float = 0.0


def judge(before: Watch, observation: Observation, patience: float) -> tuple[Watch, bool]:
    """Return what to remember, and whether to restart the service. Each restart in a row doubles the patience."""
    watch = replace(before, process=observation.process, seen=observation.now, cpu_seconds=observation.cpu_seconds)
    if observation.answers or observation.loading:
        streak = 0 if observation.answers and observation.now - watch.restarted > _HOUR else watch.streak
        return replace(watch, silent=None, idle=None, streak=streak), False
    if before.process != observation.process or before.silent is None or before.idle is None:
        return replace(watch, silent=observation.now, idle=observation.now), False
    busy = observation.cpu_seconds - before.cpu_seconds > _BUSY * (observation.now - before.seen)
    idle = observation.now if busy else before.idle
    wait = max(patience, min(_HOUR, patience * 2 ** min(watch.streak, 12)))
    if observation.now - idle < wait and observation.now - before.silent < wait + _HOUR:
        return replace(watch, idle=idle), False
    return Watch(restarts=watch.restarts + 1, streak=watch.streak + 1, restarted=observation.now), True
