"""Put to use the memory that is left once every service has its choice."""

import bisect
import dataclasses
from collections.abc import Callable

from ..model.inference import MIB, Choice, Inference
from . import memory


def with_experts(choice: Choice, inference: Inference, room: memory.Room, fits: Callable[[Choice], bool]) -> Choice:
    """Move as many layers' experts to the card as fit.

    llama.cpp splits layers among several cards with no regard to where their experts are, so those get none.
    """
    if not choice.experts_on_cpu or len(choice.cards) != 1:
        return choice

    def leaving(layers: int) -> Choice:
        return memory.weigh(dataclasses.replace(choice, cpu_expert_layers=layers), inference, room)

    counts = range(1, choice.cpu_expert_layers or len(memory.experts_by_layer(choice)))
    first = bisect.bisect_left(counts, True, key=lambda layers: fits(leaving(layers)))
    return leaving(counts[first]) if first < len(counts) else choice


def with_prompt_cache(choice: Choice, inference: Inference, room: memory.Room, free: int) -> Choice:
    """Grow the prompt cache to a prompt for each user and one for the owner. Half of `free` stays for newcomers."""
    if inference.prompt_cache_mb or not choice.prompt_cache_mb:
        return choice
    wanted = memory.prompt_mb(choice, inference) * ((choice.users or 0) + 1)
    size = min(wanted, choice.prompt_cache_mb + free // 2 // MIB)
    return memory.weigh(dataclasses.replace(choice, prompt_cache_mb=size), inference, room)
