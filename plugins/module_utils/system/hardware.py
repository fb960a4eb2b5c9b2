"""Find a host's memory, cores and graphics cards. Nothing here needs root, or opens a card."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from ..model.hardware import Card, Hardware
from ..model.inference import MIB
from . import cores

_VENDORS = {"0x1002": "amd", "0x10de": "nvidia", "0x8086": "intel"}
# Display controllers, and accelerators such as AMD's Instinct.
_CLASSES = ("0x03", "0x12")
_INTEL_INTEGRATED = "0000:00:02.0"


def detect(memory_mb: Mapping[str, int] | None = None, root: Path = Path("/")) -> Hardware:
    """Find the memory, cores, cards and runtimes. `memory_mb` has the user's word on the memory of some cards."""
    total = re.search(r"MemTotal:\s*(\d+)", _text(root / "proc/meminfo"))
    found = Hardware(os.uname().machine, int(total[1]) * 1024 if total else 0, cores.usable(root))
    found.runtimes["glibc"] = (os.confstr("CS_GNU_LIBC_VERSION") or "").rpartition(" ")[2]
    if rocm := _text(root / "opt/rocm/.info/version"):
        found.runtimes["rocm"] = rocm
    devices = {
        path: _VENDORS[vendor]
        for path in sorted(root.glob("sys/bus/pci/devices/*"))
        if _text(path / "class").startswith(_CLASSES) and (vendor := _text(path / "vendor")) in _VENDORS
    }
    if "nvidia" in devices.values() or (root / "dev/nvidiactl").exists():
        _add_nvidia(found, root)
    for path, vendor in devices.items():
        if vendor != "nvidia" and _render_nodes(path):
            found.cards.append(_amd(path, root) if vendor == "amd" else _intel(path, found, memory_mb or {}))
        elif all(card.address != path.name for card in found.cards) and _text(path / "class").startswith("0x03"):
            cure = "Install NVIDIA's driver, so that nvidia-smi works" if vendor == "nvidia" else "Install its firmware"
            found.remarks.append(f"The {vendor} card at {path.name} has no working driver, and is not used. {cure}.")
    for card in found.cards:
        card.memory = (memory_mb or {}).get(card.address, 0) * MIB or card.memory
    found.cards.sort(key=lambda card: card.address)
    return found


def _amd(path: Path, root: Path) -> Card:
    """Describe an AMD card. The driver leaves out both of two files for an APU, and at most one for a card."""
    unified = not any((path / name).exists() for name in ("mem_busy_percent", "pcie_bw"))
    card = Card(path.name, "amd", _name(path, "AMD"), _number(path / "mem_info_vram_total"))
    card.shared = _number(path / "mem_info_gtt_total") if unified else 0
    if (root / "dev/kfd").exists():
        card.nodes["rocm"] = [*_render_nodes(path), "/dev/kfd"]
    card.nodes["vulkan"] = _render_nodes(path)
    return card


def _intel(path: Path, host: Hardware, told: Mapping[str, int]) -> Card:
    card = Card(path.name, "intel", _name(path, "Intel"), 0)
    card.nodes = dict.fromkeys(("vulkan", "sycl"), _render_nodes(path))
    if path.name == _INTEL_INTEGRATED:
        card.shared = host.memory // 2
        return card
    # Its largest window on the bus is its memory, rounded up to a power of two.
    rows = [[int(word, 16) for word in line.split()] for line in _text(path / "resource").splitlines()[:6]]
    card.memory = max((row[1] - row[0] + 1 for row in rows), default=0) // 2
    if path.name not in told:
        host.remarks.append(
            f"The driver of {path.name} does not tell its memory, so {card.memory // MIB} MiB is assumed. "
            f'Set paddock_gpu_memory_mb: {{"{path.name}": MIB}}.'
        )
    return card


def nvidia_report() -> ElementTree.Element | None:
    try:
        done = subprocess.run(["nvidia-smi", "-q", "-x"], capture_output=True, timeout=60, check=False)
        # Some drivers print a warning first.
        return ElementTree.fromstring(done.stdout[max(0, done.stdout.find(b"<nvidia_smi_log")) :])
    except (OSError, subprocess.TimeoutExpired, ElementTree.ParseError):
        return None


def _add_nvidia(host: Hardware, root: Path) -> None:
    report = nvidia_report()
    if report is None:
        return
    host.runtimes["cuda"] = report.findtext("cuda_version", "")
    for gpu in report.findall("gpu"):
        minor, address = gpu.findtext("minor_number", ""), gpu.get("id", "").lower()[-12:]
        if not minor.isdecimal():
            continue
        size = re.match(r"\d+", gpu.findtext("fb_memory_usage/total", ""))
        card = Card(address, "nvidia", gpu.findtext("product_name", "NVIDIA"), int(size[0]) * MIB if size else 0)
        card.shared = 0 if size else host.memory  # A unified one reports no memory of its own.
        own = [f"/dev/nvidia{minor}", "/dev/nvidiactl"]
        drawing = [node for node in ("/dev/nvidia-modeset",) if (root / node[1:]).exists()]
        card.nodes = {"cuda": [*own, "/dev/nvidia-uvm"], "vulkan": own + drawing}
        card.nodes["vulkan"] += _render_nodes(root / "sys/bus/pci/devices" / address)
        host.cards.append(card)


def _render_nodes(path: Path) -> list[str]:
    return [f"/dev/dri/{node.name}" for node in sorted(path.glob("drm/renderD*"))]


def _name(path: Path, vendor: str) -> str:
    return _text(path / "product_name") or f"{vendor} {_text(path / 'device').removeprefix('0x')}"


def _number(path: Path) -> int:
    return int(_text(path) or 0)


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
