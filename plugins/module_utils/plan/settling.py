"""Apply the memory plan's choice to a description, and tell the user about it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from ..model.description import Service
from ..model.inference import AUTO, CPU, MIB, Choice
from . import memory
from .sources import parts

# What llama.cpp calls the cards of each back end. A sandbox shows only its own, so they count from 0.
_DEVICE_NAMES = {"cuda": "CUDA", "rocm": "ROCm", "vulkan": "Vulkan", "sycl": "SYCL"}


def concrete(service: Service) -> Service:
    """The service with one program and one set of model files."""
    if not (service.inference and service.choice and service.installed):
        return dataclasses.replace(service, models=parts(service.models))
    build = service.inference.builds[service.choice.backend]
    return dataclasses.replace(
        service,
        program=build.program or service.program,
        processes=build.processes or service.processes,
        adapters=build.adapters or service.adapters,
        models=parts(service.choice.models),
        # GPU drivers compile code as they run.
        write_execute=service.write_execute or bool(service.choice.cards),
    )


def facts(service: Service) -> dict[str, Any]:
    """What a description can refer to as plan.NAME."""
    choice, wish = service.choice, service.inference
    if not (choice and wish):
        return {}
    names = [f"{_DEVICE_NAMES.get(choice.backend)}{number}" for number in range(len(choice.cards))]
    unknown_build = service.program.source == "path" and wish.backend == AUTO
    found = {
        "context": choice.context,
        "slots": choice.slots,
        "total_context": choice.cells * choice.slots,
        "cache_type": choice.cache_type,
        "batch": choice.batch,
        "logical_batch": choice.batch if wish.pooling else max(choice.batch, 2048),
        "threads": choice.threads,
        "dimensions": (choice.profiles[memory.MAIN].dimensions or 0) if memory.MAIN in choice.profiles else 0,
        # Named, a missing card stops the server. Otherwise it would use the CPU without a word.
        "devices": ("" if unknown_build else ",".join(names)) if names else "none",
        "gpu_layers": (wish.gpu_layers or 999) if names else 0,
        "shares": ",".join(map(str, choice.shares)) if len(names) > 1 else "",
        "experts_on_cpu": "1" if choice.experts_on_cpu else "",
        "cpu_only": "0" if names else "1",
    }
    return {f"plan.{name}": value for name, value in found.items()}


def report(services: Sequence[Service], room: memory.Room) -> list[dict[str, Any]]:
    """For each device, what it has and who takes it."""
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
            words = [row["model"].rpartition("/")[2].partition("@")[0], row["backend"]] if "model" in row else []
            if row.get("context"):
                words.append(f"{row['slots']} x {row['context']} tokens")
            if row.get("cache_bytes"):
                words.append(f"{row['cache_type']} cache of {memory.size(row['cache_bytes'])}")
            words += ["experts in main memory"] * row.get("experts_on_cpu", False)
            words += ["stopped, and not counted"] * (not row["running"])
            yield f"  {row['service']:{width}}  {memory.size(row['bytes']):>9}  {', '.join(words)}".rstrip()


def _details(choice: Choice) -> dict[str, Any]:
    fields = ("backend", "slots", "context", "cache_type", "weight_bytes", "cache_bytes", "experts_on_cpu")
    source = choice.models[memory.MAIN].source if memory.MAIN in choice.models else ""
    return {"model": source} | {name: getattr(choice, name) for name in fields}
