"""What a compiler has to know of this host: the processor's instructions, the cards' kinds, and the free memory."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..errors import PaddockError
from . import commands

# Those that change the code which a compiler writes. The rest come and go with updates of the microcode.
_COMPUTING = re.compile(r"s?sse|avx|amx|fma|f16c|bmi|gfni|asimd|sve|sme(?!p)|i8mm|bf16|fphp")
_BYTES_A_JOB = 2 * 2**30


def flags(root: Path = Path("/")) -> set[str]:
    """Return the processor's instructions for computing, by the kernel's names."""
    listed = re.search(r"^(?:flags|Features)\s*:(.*)", (root / "proc/cpuinfo").read_text(), re.MULTILINE)
    return set(filter(_COMPUTING.match, listed[1].split())) if listed else set()


def compile_jobs(root: Path = Path("/")) -> int:
    """Return how many compilers can run at once without taking the memory of the running services."""
    free = re.search(r"MemAvailable:\s*(\d+)", (root / "proc/meminfo").read_text())
    return max(1, min(len(os.sched_getaffinity(0)), int(free[1]) * 1024 // _BYTES_A_JOB if free else 1))


def card_kinds(backend: str, root: Path = Path("/")) -> list[str]:
    """Name the kinds of this host's cards as the back end's compiler does. Vulkan's code suits every card."""
    if backend not in ("cuda", "rocm"):
        return []
    kinds = _nvidia_kinds() if backend == "cuda" else _amd_kinds(root)
    if not kinds:
        raise PaddockError(
            f"The {backend} driver does not say what kind the cards are, so nothing can be built for them. "
            "Mend the driver, or set the role's _backend to vulkan."
        )
    return sorted(kinds)


def _nvidia_kinds() -> set[str]:
    """Ask for finished code only. A driver that is older than the compiler cannot finish any other."""
    said = commands.capture(["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]).stdout
    return {f"{major}{minor}-real" for major, minor in re.findall(r"^(\d+)\.(\d)$", said, re.MULTILINE)}


def _amd_kinds(root: Path) -> set[str]:
    nodes = "".join(path.read_text() for path in root.glob("sys/class/kfd/kfd/topology/nodes/*/properties"))
    versions = map(int, re.findall(r"^gfx_target_version ([1-9]\d*)", nodes, re.MULTILINE))
    return {f"gfx{number // 10000}{number // 100 % 100:x}{number % 100:x}" for number in versions}
