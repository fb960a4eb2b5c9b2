"""How much of each card's memory is taken now, and by whom."""

import contextlib
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ..model.inference import MIB
from .hardware import nvidia_report

_UNITS = {None: 1, "KiB": 1024, "MiB": MIB}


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


def held_by(processes: Collection[str], root: Path = Path("/")) -> Counter[str]:
    """Return, by PCI address, the bytes that these processes hold, as far as the drivers tell."""
    found: Counter[str] = Counter()
    clients = {}
    for info in (info for pid in processes for info in root.glob(f"proc/{pid}/fdinfo/*")):
        with contextlib.suppress(OSError):  # It has just been closed.
            keys = dict(re.findall(r"^drm-([\w-]+):\s*(.*)", info.read_text(errors="replace"), re.MULTILINE))
            if size := re.fullmatch(r"(\d+) ?([KM]iB)?", keys.get("resident-vram", keys.get("memory-vram", ""))):
                clients[keys.get("pdev", ""), keys.get("client-id")] = int(size[1]) * _UNITS[size[2]]
    for (address, _client), count in clients.items():
        found[address] += count
    report = nvidia_report() if processes and (root / "dev/nvidiactl").exists() else None
    for gpu in [] if report is None else report.findall("gpu"):
        for process in gpu.findall("processes/process_info"):
            if process.findtext("pid") in processes and (size := re.match(r"\d+", process.findtext("used_memory", ""))):
                found[gpu.get("id", "").lower()[-12:]] += int(size[0]) * MIB
    return found
