"""Where an inference service may run: on which cards, with which back end."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..errors import PaddockError
from ..model.hardware import Card, Hardware
from ..model.inference import AUTO, CPU, Build, Inference

_ADDRESS = r"(?:[0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]"


@dataclass
class Place:
    backend: str
    cards: list[Card]


def check(wish: Inference) -> None:
    """What can be judged without the hardware."""
    one = rf"(?:\d{{1,2}}|{_ADDRESS})"
    if not re.fullmatch(rf"auto|cpu|gpu|{one}(?:[, ]+{one})*", wish.device.lower()):
        raise PaddockError(
            f"{wish.prefix}_device cannot be {wish.device[:40]!r}. "
            "Write auto, cpu, gpu, or a card's number or PCI address as paddock plan shows them."
        )
    if wish.device.lower() != AUTO and wish.backend != AUTO and (wish.device.lower() == CPU) != (wish.backend == CPU):
        raise PaddockError(
            f"{wish.prefix}_device is {wish.device}, but its back end is {wish.backend}. Set one to auto."
        )


def places(wish: Inference, hardware: Hardware) -> list[Place]:
    """The best first. The CPU is among them only if the user has not asked for a GPU."""
    device = wish.device.lower()
    found = []
    for cards in [] if CPU in (device, wish.backend) else _groups(wish, hardware):
        usable = (
            backend
            for backend in cards[0].nodes
            if wish.backend in (AUTO, backend)
            and all(backend in card.nodes for card in cards)
            and backend in wish.builds
            and _suits(wish.builds[backend], hardware, insisted=wish.backend == backend)
        )
        if backend := next(usable, ""):
            found.append(Place(backend, cards))
    if device in (AUTO, CPU) and wish.backend in (AUTO, CPU) and CPU in wish.builds:
        found.append(Place(CPU, []))
    if not found:
        raise PaddockError(
            f"{wish.prefix}_device is {wish.device} and its back end is {wish.backend}, but nothing here fits that. "
            f"It has builds for: {', '.join(wish.builds)}. {_inventory(hardware)} "
            f"Set {wish.prefix}_device and {wish.prefix}_backend to auto, or give a build as {wish.prefix}_binary."
        )
    return found


def _groups(wish: Inference, hardware: Hardware) -> list[list[Card]]:
    device = wish.device.lower()
    if device not in (AUTO, "gpu"):
        named = [_find(word, wish, hardware) for word in re.split(r"[, ]+", device)]
        if len({card.vendor for card in named}) > 1 or (len(named) > 1 and not wish.leads):
            raise PaddockError(f"{wish.prefix}_device names cards that it cannot span. Name one.")
        return [[card for card in hardware.cards if card in named]]
    cards = sorted((card for card in hardware.cards if not card.shared), key=lambda card: -card.memory)
    if not cards:  # Intel's integrated graphics are seldom faster than the CPU beside them.
        asked = device == "gpu" or wish.backend != AUTO
        return [[card] for card in hardware.cards if asked or card.vendor != "intel"]
    vendors = dict.fromkeys(card.vendor for card in cards)
    teams = [[card for card in hardware.cards if card in cards and card.vendor == vendor] for vendor in vendors]
    return [[card] for card in cards] + [team for team in teams if wish.leads and len(team) > 1]


def _find(word: str, wish: Inference, hardware: Hardware) -> Card:
    for number, card in enumerate(hardware.cards):
        if word in (str(number), card.address, card.address.removeprefix("0000:")):
            return card
    raise PaddockError(f"{wish.prefix}_device: there is no card {word}. {_inventory(hardware)}")


def _suits(build: Build, hardware: Hardware, *, insisted: bool) -> bool:
    """A user who names the back end may have its runtime where Paddock does not look."""
    if build.program and build.program.source == "archive" and hardware.machine not in build.program.archives:
        return False
    return insisted or all(_version(hardware.runtimes.get(n, "")) >= _version(v) for n, v in build.requires.items())


def _version(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def _inventory(hardware: Hardware) -> str:
    cards = "; ".join(f"{n}, {c.name} at {c.address} ({', '.join(c.nodes)})" for n, c in enumerate(hardware.cards))
    return " ".join([f"This host's cards: {cards or 'none'}.", *hardware.remarks])
