"""Tell the user what the memory plan chose, as data and as a table."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..model.description import Service
from ..model.inference import CPU, MIB, Choice
from . import memory


def report(services: Sequence[Service], room: memory.Room) -> list[dict[str, Any]]:
    """List, for each device, what it has and who takes it."""
    rows: dict[str, list[dict[str, Any]]] = {device: [] for device in room.totals}
    for service in (service for service in services if service.installed):
        use = dict(service.choice.use) if service.choice else {}
        use[CPU] = use.get(CPU, 0) + service.memory_mb * MIB
        for device in (device for device in rows if use.get(device)):
            row = {"service": service.name, "bytes": use[device], "running": service.state == "started"}
            rows[device].append(row | (_details(service.choice) if service.choice else {}))
    load = room.load({device: row["bytes"]} for device in rows for row in rows[device] if row["running"])
    names = {card.address: f"card {number}, {card.name}" for number, card in enumerate(room.hardware.cards)}
    return [
        {
            "device": device,
            "name": names.get(device, "main memory"),
            "total_bytes": room.totals[device] + room.shared.get(device, 0),
            "reserve_bytes": room.reserves[device],
            "planned_bytes": load[device],
            "services": rows[device],
        }
        for device in rows
    ]


def table(devices: Sequence[dict[str, Any]]) -> Iterator[str]:
    width = max((len(row["service"]) for device in devices for row in device["services"]), default=0)
    for device in devices:
        planned, total, reserve = (memory.size(device[f"{key}_bytes"]) for key in ("planned", "total", "reserve"))
        yield f"{device['device']} ({device['name']}): {planned} planned of {total}, with {reserve} in reserve"
        for row in device["services"]:
            words = [_title(row), row["backend"]] if "model" in row else []
            if row.get("context"):
                words.append(f"{row['slots']} x {row['context']} tokens")
            if row.get("cache_bytes"):
                words.append(f"{row['cache_type']} cache of {memory.size(row['cache_bytes'])}")
            if row.get("experts_on_cpu"):
                layers = row["cpu_expert_layers"]
                words.append(f"experts{f' of {layers} layers' if layers else ''} in main memory")
            words += ["multi-token prediction"] * row.get("multi_token", False)
            if row.get("prompt_cache_mb") and device["device"] == CPU:
                words.append(f"{memory.size(row['prompt_cache_mb'] * MIB)} for prompts")
            words += ["stopped, and not counted"] * (not row["running"])
            yield f"  {row['service']:{width}}  {memory.size(row['bytes']):>9}  {', '.join(words)}".rstrip()


def _details(choice: Choice) -> dict[str, Any]:
    fields: tuple[str, ...] = (
        "backend",
        "slots",
        "context",
        "cache_type",
        "weight_bytes",
        "cache_bytes",
        "experts_on_cpu",
    )
    fields += ("cpu_expert_layers", "multi_token", "prompt_cache_mb")
    source = choice.models[memory.MAIN].source if memory.MAIN in choice.models else ""
    turns = {"models": choice.rotation} if choice.rotation else {}
    return {"model": source} | turns | {name: getattr(choice, name) for name in fields}


def _title(row: dict[str, Any]) -> str:
    if "models" in row:
        return " or ".join(row["models"])
    return str(row["model"].rpartition("/")[2].partition("@")[0])
