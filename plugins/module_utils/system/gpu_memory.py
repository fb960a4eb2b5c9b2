"""How much of each card's memory is taken now, by anyone."""

import contextlib
import re
from pathlib import Path

from ..model.inference import MIB
from .hardware import nvidia_report


def card_memory(root: Path = Path("/")) -> dict[str, tuple[int, int]]:
    """Return, by PCI address, the bytes that are used and that there are. Intel's drivers do not tell."""
    found = {}
    for used in root.glob("sys/bus/pci/devices/*/mem_info_vram_used"):
        with contextlib.suppress(OSError, ValueError):
            found[used.parent.name] = int(used.read_text()), int(used.with_name("mem_info_vram_total").read_text())
    report = nvidia_report() if (root / "dev/nvidiactl").exists() else None
    for gpu in [] if report is None else report.findall("gpu"):
        taken, total = (re.match(r"\d+", gpu.findtext(f"fb_memory_usage/{part}", "")) for part in ("used", "total"))
        if taken and total:
            found[gpu.get("id", "").lower()[-12:]] = int(taken[0]) * MIB, int(total[0]) * MIB
    return found
