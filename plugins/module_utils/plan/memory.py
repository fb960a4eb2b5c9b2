"""How much memory a choice takes, and how much a host has."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from ..model.hardware import Hardware
from ..model.inference import AUTO, CPU, MIB, Budget, Choice, Inference, Shape

T = TypeVar("T")

GIB = 1024 * MIB
# The name of the model that a service runs. Any others, such as a vision projector, only add their size.
MAIN = "model"
_VALUE_BYTES = {"f16": 2, "q8_0": 34 / 32, "q4_0": 18 / 32}
# What a driver takes for each process that uses a card.
_DRIVER_BYTES = 300 * MIB
# How many tokens are drafted at a time. A hybrid model keeps its state after each, to go back to.
DRAFT_TOKENS = 3
# A cached prompt brings the checkpoints of such a state, or of a sliding window: one each 8,192 tokens, two at its end.
_CHECKPOINTS = 4
# The prompt cache of a stored choice that names none, and the most that a new one insists on.
PROMPT_CACHE_MB = 1024


class Room:
    """The memory of each device, less its reserve."""

    def __init__(self, hardware: Hardware, budget: Budget) -> None:
        self.hardware, self.budget = hardware, budget
        usual = min(max(hardware.memory // 8, GIB), 4 * GIB)
        self.totals = {CPU: hardware.memory} | {card.address: card.memory for card in hardware.cards}
        self.reserves = {device: min(total, budget.gpu_reserve_mb * MIB) for device, total in self.totals.items()}
        self.reserves[CPU] = usual if budget.reserve_mb < 0 else budget.reserve_mb * MIB
        self.shared = {card.address: card.shared for card in hardware.cards}

    def own(self, device: str) -> int:
        return max(0, self.totals.get(device, 0) - self.reserves.get(device, 0))

    def limit(self, device: str) -> int:
        return self.own(device) + self.shared.get(device, 0)

    def load(self, uses: Iterable[Mapping[str, int]]) -> Counter[str]:
        """Add up the use of each device. What a unified card has no memory of its own for weighs on main memory too."""
        total: Counter[str] = Counter()
        for use in uses:
            total.update(use)
        total[CPU] += sum(max(0, total[card] - self.own(card)) for card, shared in self.shared.items() if shared)
        return total

    def holds(self, uses: Iterable[Mapping[str, int]]) -> bool:
        return all(size <= self.limit(device) for device, size in self.load(uses).items())


def cache_bytes(shape: Shape, slots: int, cells: int, cache_type: str, batch: int) -> int:
    """Return the size of the KV cache, and of the recurrent state of a hybrid model."""
    values = shape.full_width * cells + shape.window_width * _padded(min(cells, shape.window + batch))
    return slots * (int(values * _VALUE_BYTES[cache_type]) + 4 * shape.state)


def prompt_mb(choice: Choice, inference: Inference) -> int:
    """Return what one user's prompt takes in the prompt cache, with the model for which that is most."""
    sizes = [0]
    for one in [member(choice, name) for name in choice.rotation] or [choice]:
        if inference.prompt_tokens and MAIN in one.profiles and (shape := one.profiles[MAIN].shape):
            tokens = min(inference.prompt_tokens, one.context)
            checkpoint = cache_bytes(dataclasses.replace(shape, full_width=0), 1, tokens, one.cache_type, 0)
            drafted = 2 * tokens * draft_width(one)
            sizes.append(cache_bytes(shape, 1, tokens, one.cache_type, 0) + drafted + _CHECKPOINTS * checkpoint)
    return -(-max(sizes) // MIB)


def draft_width(choice: Choice) -> int:
    """Return the cached values for each token of multi-token prediction, or 0 if the choice does without."""
    return choice.profiles[MAIN].draft_width if choice.multi_token and MAIN in choice.profiles else 0


def experts_by_layer(choice: Choice) -> list[int]:
    parts = (header.layer_experts or [] for header in choice.profiles.values())
    return [sum(sizes) for sizes in itertools.zip_longest(*parts, fillvalue=0)]


def weigh(choice: Choice, inference: Inference, room: Room) -> Choice:
    """Fill in all that follows from a choice and its models' headers. Of models that take turns, the largest counts."""
    if not choice.rotation:
        return _weigh_one(choice, inference, room)
    members = [_weigh_one(member(choice, name), inference, room) for name in choice.rotation]
    largest = max(members, key=lambda one: sum(one.use.values()))
    use = {device: max(one.use[device] for one in members) for device in largest.use}
    return dataclasses.replace(
        largest, models=choice.models, profiles=choice.profiles, rotation=choice.rotation, use=use
    )


def member(choice: Choice, name: str) -> Choice:
    """Return one of the models that take turns, as a choice of its own."""
    models, profiles = files_of(name, choice.models), files_of(name, choice.profiles)
    return dataclasses.replace(choice, models=models, profiles=profiles, context=choice.rotation[name], rotation={})


def files_of(name: str, files: Mapping[str, T]) -> dict[str, T]:
    return {key.partition("/")[2]: file for key, file in files.items() if key.partition("/")[0] == name}


def _weigh_one(choice: Choice, inference: Inference, room: Room) -> Choice:
    main = choice.profiles.get(MAIN)
    shape = (main.shape if main else None) or Shape()
    pooling = shape.pooling if inference.pooling == AUTO else inference.pooling
    whole = bool(inference.pooling) and not (shape.causal and pooling in inference.splits_under)
    # An input that is split into batches needs one cell to spare.
    cells = _padded(choice.context + (bool(inference.pooling) and not whole))
    batch = cells if whole else inference.batch
    weights = sum(header.size for header in choice.profiles.values())
    cache = cache_bytes(shape, choice.slots, cells, choice.cache_type, batch)
    working = 4 * batch * (shape.working_width + cells) + inference.working_mb * MIB
    if drafted := draft_width(choice):  # Drafts have a context of their own, with an f16 cache.
        cache += choice.slots * (2 * drafted * cells + DRAFT_TOKENS * 4 * shape.state)
        working *= 2
    prompts = PROMPT_CACHE_MB if choice.prompt_cache_mb is None else choice.prompt_cache_mb
    prompts *= bool(inference.prompt_tokens)

    on_cards = weights + cache if choice.cards else 0
    if choice.cpu_expert_layers:
        on_cards -= sum(experts_by_layer(choice)[: choice.cpu_expert_layers])
    elif choice.experts_on_cpu:
        on_cards -= sum(header.expert_bytes for header in choice.profiles.values())
    if inference.gpu_layers:
        on_cards = on_cards * min(inference.gpu_layers, shape.layers + 1) // (shape.layers + 1)
    limits = [room.limit(card) + 1 for card in choice.cards]
    use = {CPU: weights + cache - on_cards + (0 if choice.cards else working) + prompts * MIB}
    for card, limit in zip(choice.cards, limits, strict=True):
        use[card] = on_cards * limit // sum(limits) + working + _DRIVER_BYTES
    return dataclasses.replace(
        choice,
        cells=cells,
        batch=batch,
        threads=inference.threads or min(room.hardware.cores, 8),
        cores=room.hardware.cores,
        prompt_cache_mb=prompts,
        shares=[round(100 * limit / sum(limits)) for limit in limits],
        weight_bytes=weights,
        cache_bytes=cache,
        use=use,
        vector_space=f"{main.mark} {pooling}" if main and inference.guards_vectors else "",
    )


def size(count: int) -> str:
    if count >= GIB:
        return f"{count / GIB:.1f} GiB"
    return f"{count / MIB:.0f} MiB" if count >= MIB else f"{count / 1024:.0f} KiB"


def _padded(tokens: int) -> int:
    return tokens + -tokens % 256
