"""The memory plan of this very host: its hardware and its model files, put to plan.sizing."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..errors import PaddockError
from ..install.downloader import Downloader
from ..install.headers import HeaderCache
from ..model.description import Service
from ..model.hardware import Hardware
from ..model.inference import Budget, Choice
from ..plan import memory, memory_report
from ..plan.sizing import Sizing
from ..system import devices
from ..system.hardware import detect


def room(services: Iterable[Service]) -> memory.Room:
    """Detect the host's memory and cards, under the budget of the first inference service."""
    budget = next((service.budget for service in services if service.inference), None)
    if budget is None:
        return memory.Room(Hardware(os.uname().machine, 0, 0), Budget())
    return memory.Room(detect(budget.gpu_memory_mb), budget)


class MemoryPlan:
    def __init__(
        self,
        services: Sequence[Service],
        supplied: Mapping[str, Service],
        downloader_for: Callable[[Service], Downloader],
        *,
        afresh: bool,
    ) -> None:
        self.supplied = supplied
        self.room = room([*supplied.values(), *services])
        chosen: dict[str, Choice] = {}
        # Removing a service must work even on a host that has lost a card or some memory.
        if (supplied or afresh) and any(service.inference and service.installed for service in services):
            chosen = Sizing(services, self.room, HeaderCache(downloader_for)).choose(supplied, afresh=afresh)
        self.moved = {s.name for s in services if s.name in chosen and chosen[s.name] != s.choice}
        self.services = [self._planned(s, chosen[s.name]) if s.name in chosen else s for s in services]

    def _planned(self, service: Service, choice: Choice) -> Service:
        """Return the service with its choice, and without its confirmation, which holds for one run."""
        inference = dataclasses.replace(service.inference, change_confirmed=False) if service.inference else None
        return dataclasses.replace(service, inference=inference, choice=choice, budget=self.room.budget)

    def report(self) -> list[dict[str, Any]]:
        return memory_report.report(self.services, self.room) if self.room.hardware.memory else []

    def refuse_closed_cards(self, starting: Iterable[str]) -> None:
        names = set(starting)
        for service in (service for service in self.services if service.name in names):
            if service.choice and service.choice.cards:
                cards = devices.nodes(self.room.hardware, service.choice.backend, service.choice.cards)
                for node in devices.closed_to_manager(node for card in cards for node in card):
                    raise PaddockError(
                        f"{service.name} could not open {node}: this account's services still have its old groups, "
                        "and Paddock does not restart them under an open login. Reboot the host, and run again."
                    )

    def notes(self) -> Iterator[str]:
        inferences = [(service, service.inference) for service in self.supplied.values() if service.inference]
        if any(inference.device != "cpu" for _service, inference in inferences):
            yield from self.room.hardware.remarks
        for service, inference in inferences:
            for flag in sorted(inference.planned_flags.keys() & {*service.extra_args, *service.env}):
                yield (
                    f"The settings of {service.role} have {flag}, which the memory plan and the assistants do not "
                    f"learn of. Use {inference.prefix}_{inference.planned_flags[flag]} instead."
                )
