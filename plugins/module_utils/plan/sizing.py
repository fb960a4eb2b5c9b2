"""The memory plan: one choice for each inference service, such that all of a host's services fit together."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..errors import PaddockError
from ..model.description import Service
from ..model.inference import AUTO, CPU, MIB, Choice, Inference
from . import memory
from .options import HeaderReader, Options

# Gives a service's choices: the best first or, if asked to be frugal, the smallest.
Menu = Callable[[bool], Iterable[Choice]]


class Sizing:
    def __init__(self, services: Sequence[Service], room: memory.Room, read: HeaderReader) -> None:
        """Each service comes with its earlier choice, if it has had one."""
        self.services, self.room, self.read = services, room, read
        self.sized = sorted(
            ((service, service.inference) for service in services if service.inference and service.installed),
            key=lambda pair: (not pair[1].leads, pair[0].name),
        )
        self.fixed = {CPU: sum(service.memory_mb * MIB for service in services if service.state == "started")}

    def choose(self, supplied: Collection[str], *, afresh: bool) -> dict[str, Choice]:
        menus = self._menus(supplied, afresh=afresh)
        chosen = self._fit(menus)
        if chosen is None:
            raise PaddockError(f"{self._shortfall(menus)} {self._nearest(supplied, afresh=afresh)}")
        for service, inference in self.sized:
            before, now = service.choice, chosen[service.name]
            if before and before.vector_space not in ("", now.vector_space) and not inference.change_confirmed:
                raise PaddockError(
                    f"{inference.prefix}_model or its pooling has changed, so vectors that are already stored would no "
                    "longer match new ones. Put it back or, if you will index everything again, run once with "
                    f"-e {inference.prefix}_confirm_change=true."
                )
        return chosen

    def _menus(self, supplied: Collection[str], *, afresh: bool) -> dict[str, Menu]:
        menus: dict[str, Menu] = {}
        for service, inference in self.sized:
            options, before = Options(service, inference, self.services, self.room, self.read), service.choice
            if afresh and not inference.guards_vectors:
                before = None
            if afresh:
                kept = None
            elif before and service.name not in supplied and before.context >= options.least:
                complete = all(profile.complete for profile in before.profiles.values())
                kept = before if complete else options.kept(before)
            else:
                kept = options.kept(before)
            if kept:
                self._require_cards(kept, service)
            menus[service.name] = _only(kept) if kept else _menu(options, before)
        return menus

    def _fit(self, menus: Mapping[str, Menu]) -> dict[str, Choice] | None:
        """Each in turn takes its best choice that leaves room for the smallest of those still to come."""
        chosen: dict[str, Choice] = {}
        for name, menu in menus.items():
            later = [other for other in menus if other != name and other not in chosen]
            for choice in menu(False):
                if self._leaves_room(chosen | {name: choice}, {other: menus[other] for other in later}):
                    chosen[name] = choice
                    break
            else:
                return None
        return chosen

    def _leaves_room(self, chosen: dict[str, Choice], later: Mapping[str, Menu]) -> bool:
        if not self._holds(chosen):
            return False
        for name, menu in later.items():
            choice = next((c for c in menu(True) if self._holds(chosen | {name: c})), None)
            if choice is None:
                return False
            chosen = chosen | {name: choice}
        return True

    def _holds(self, chosen: Mapping[str, Choice]) -> bool:
        return self.room.holds(self._uses(chosen)) and all(self.room.holds([c.use]) for c in chosen.values())

    def _uses(self, chosen: Mapping[str, Choice]) -> list[Mapping[str, int]]:
        """A stopped service has only to fit alone, so that two can take turns on one card."""
        running = {service.name for service in self.services if service.state == "started"}
        return [self.fixed, *(choice.use for name, choice in chosen.items() if name in running)]

    def _require_cards(self, choice: Choice, service: Service) -> None:
        for address in set(choice.cards) - {card.address for card in self.room.hardware.cards}:
            raise PaddockError(
                f"{service.name} was planned for the card at {address}, which is gone or has lost its driver. "
                "Mend that or, to do without it, run once with -e paddock_replan=true."
            )

    def _shortfall(self, menus: Mapping[str, Menu]) -> str:
        smallest = {name: next(iter(menu(True))) for name, menu in menus.items()}
        sentences = []
        load = self.room.load(self._uses(smallest))
        for choice in smallest.values():
            load |= self.room.load([choice.use])
        for device, needed in load.items():
            if needed > self.room.limit(device):
                takers = ", ".join(
                    f"{name} {memory.size(c.use[device])} (weights {memory.size(c.weight_bytes)}, "
                    f"cache {memory.size(c.cache_bytes)})"
                    for name, c in smallest.items()
                    if c.use.get(device)
                )
                variable = "paddock_reserve_mb" if device == CPU else "paddock_gpu_reserve_mb"
                sentences.append(
                    f"{'Main memory' if device == CPU else f'The card at {device}'} has "
                    f"{memory.size(self.room.limit(device))} after {variable}, and at least {memory.size(needed)} "
                    f"is needed: {takers}."
                )
        return " ".join(["The services do not fit.", *sentences])

    def _nearest(self, supplied: Collection[str], *, afresh: bool) -> str:
        menus = self._menus(supplied, afresh=afresh)
        if not afresh and self._fit(self._menus(supplied, afresh=True)):
            return "They fit if the earlier choices are made again: run once with -e paddock_replan=true."
        for count in (1, 2, 3, 4):
            for service, inference in self.sized:
                for changes in itertools.combinations(_relaxations(inference), count):
                    relaxed = dataclasses.replace(inference, **dict(changes))
                    options = Options(service, relaxed, self.services, self.room, self.read)
                    if chosen := self._fit(menus | {service.name: _menu(options, service.choice)}):
                        lines = (_setting(field, chosen[service.name]) for field, _ in changes)
                        settings = ", ".join(f"{inference.prefix}_{line}" for line in lines)
                        return f"The nearest setting that fits: {settings}."
        return "No context is small enough. Choose a smaller model, or stop a service."


def _only(choice: Choice) -> Menu:
    return lambda _frugal: [choice]


def _menu(options: Options, before: Choice | None) -> Menu:
    return lambda frugal: options.all(before, frugal=frugal)


def _relaxations(inference: Inference) -> Iterator[tuple[str, Any]]:
    """What the user could give up, the least loss first."""
    if inference.cache_types == ["f16"] and inference.leads:
        yield "cache_types", ["f16", "q8_0"]
    if inference.slots[-1] > 1:
        yield "slots", list(range(min(inference.slots[0], 64), 0, -1))
    if inference.contexts and (top := min(inference.contexts[-1], 2**20)) > 1024:
        step = 1024 * (1 + top // 2**16)
        yield "contexts", [top, *range(top - top % step, 0, -step), 1024]
    if inference.device.lower() not in (AUTO, CPU) and inference.backend == AUTO:
        yield "device", AUTO


def _setting(field: str, choice: Choice) -> str:
    values = {"cache_types": choice.cache_type, "slots": choice.slots, "contexts": choice.context, "device": AUTO}
    return f"{field if field == 'slots' else field.removesuffix('s')}: {values[field]}"
