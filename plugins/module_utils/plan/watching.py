"""When the watchdog restarts a service. Times are in seconds, by the monotonic clock."""

from dataclasses import dataclass, replace

# Of one core. Below this a service is not working on anything.
_BUSY = 0.05
# The longest wait of any kind, which is also how long the switchboard waits for an answer.
_HOUR = 3600


@dataclass(frozen=True)
class Sight:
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


def judge(before: Watch, sight: Sight, patience: float) -> tuple[Watch, bool]:
    """Return what to remember, and whether to restart. Each restart in a row doubles the patience."""
    watch = replace(before, process=sight.process, seen=sight.now, cpu_seconds=sight.cpu_seconds)
    if sight.answers or sight.loading:
        streak = 0 if sight.answers and sight.now - watch.restarted > _HOUR else watch.streak
        return replace(watch, silent=None, idle=None, streak=streak), False
    if before.process != sight.process or before.silent is None or before.idle is None:
        return replace(watch, silent=sight.now, idle=sight.now), False
    busy = sight.cpu_seconds - before.cpu_seconds > _BUSY * (sight.now - before.seen)
    idle = sight.now if busy else before.idle
    wait = max(patience, min(_HOUR, patience * 2 ** min(watch.streak, 12)))
    if sight.now - idle < wait and sight.now - before.silent < wait + _HOUR:
        return replace(watch, idle=idle), False
    return Watch(restarts=watch.restarts + 1, streak=watch.streak + 1, restarted=sight.now), True
