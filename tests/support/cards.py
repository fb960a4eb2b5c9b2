"""Stand-ins for graphics cards: the files that their drivers put in sysfs, and nvidia-smi's report.

They are written from the drivers' source and documentation, not captured from real cards.
"""

import contextlib
import shlex

GIB = 2**30


@contextlib.contextmanager
def fitted(machine, files, nodes, group=None):
    """Put cards into a test host. Their nodes are really /dev/null."""
    machine.as_root("mount -t tmpfs -o mode=755 cards /sys/bus/pci/devices; mkdir -p /dev/dri")
    try:
        writes = (
            f"install -D /dev/null /{name}; printf %s {shlex.quote(text)} > /{name}" for name, text in files.items()
        )
        machine.as_root("; ".join(writes))
        access = f"chgrp {group} $n; chmod 660 $n" if group else "chmod 666 $n"
        machine.as_root(f"cd /dev; for n in {' '.join(nodes)}; do mknod $n c 1 3; {access}; done")
        yield
    finally:
        machine.as_root(f"umount -l /sys/bus/pci/devices; cd /dev; rm -f {' '.join(nodes)}")
        machine.as_root("rm -f /usr/local/bin/nvidia-smi")


def _pci(address, vendor, node, **more):
    files = {"class": "0x030000\n", "vendor": f"{vendor}\n", "device": "0x1234\n", **more}
    files |= {f"drm/renderD{node}/dev": f"226:{node}\n"} if node else {}
    return {f"sys/bus/pci/devices/{address}/{name}": str(text) for name, text in files.items()}


def amd(address="0000:03:00.0", node=128, gib=24):
    return _pci(address, "0x1002", node, mem_info_vram_total=gib * GIB, mem_info_gtt_total=8 * GIB, mem_busy_percent=0)


def amd_apu(address="0000:c5:00.0", node=128, gib=96):
    return _pci(address, "0x1002", node, mem_info_vram_total=GIB // 2, mem_info_gtt_total=gib * GIB)


def compute_units(count, node=128):
    """What the driver's compute side says of the processor, and of one AMD card."""
    folder = "sys/class/kfd/kfd/topology/nodes"
    return {
        f"{folder}/0/properties": "cpu_cores_count 16\nsimd_count 0\nsimd_per_cu 0\ndrm_render_minor 0\n",
        f"{folder}/{node}/properties": f"simd_count {2 * count}\nsimd_per_cu 2\ndrm_render_minor {node}\n",
    }


def rocm(version="10.0.0"):
    """ROCm as its packages lay it out from 7.14 on."""
    folder = f"opt/rocm/core-{version.rpartition('.')[0]}"
    return {"dev/kfd": "", f"{folder}/.info/version": f"{version}\n", f"{folder}/lib/libamdhip64.so.7": ""}


def oneapi():
    libraries = {f"opt/intel/oneapi/{part}/latest/lib/a.so": "" for part in ("compiler", "mkl")}
    return libraries | {"opt/intel/oneapi/compiler/2026.1/lib/libsycl.so.9": ""}


def intel(address="0000:04:00.0", node=128):
    windows = ((0x84000000, 16 * 2**20), (0x4000000000, 16 * GIB))
    return _pci(address, "0x8086", node, resource="".join(f"{at:#x} {at + n - 1:#x} 0x14220c\n" for at, n in windows))


def nvidia(*mib, first=1, held=None, driver="580.65", cuda="13.0", mig=False):
    """Device numbers run against the order on the bus, as they can. Unified memory has None. `held` is MiB by PID."""
    files, entries = {}, ""
    rows = (f"<pid>{pid}</pid><used_memory>{size} MiB</used_memory>" for pid, size in (held or {}).items())
    processes = "".join(f"<process_info>{row}</process_info>" for row in rows)
    used = f"<used>{sum(held.values())} MiB</used>" if held else ""
    for number, size in enumerate(mib):
        address = f"0000:0{first + number}:00.0"
        files |= _pci(address, "0x10de", None)
        entries += (
            f'<gpu id="0000{address.upper()}"><product_name>NVIDIA stand-in</product_name>'
            f"<mig_mode><current_mig>{'Enabled' if mig and not number else 'N/A'}</current_mig></mig_mode>"
            f"<minor_number>{len(mib) - 1 - number}</minor_number>"
            f"<fb_memory_usage><total>{f'{size} MiB' if size else 'N/A'}</total>{used}</fb_memory_usage>"
            f"<processes>{processes}</processes></gpu>"
        )
    names = ("kmd_version", "cuda_umd_version") if driver >= "610" else ("driver_version", "cuda_version")
    versions = "".join(f"<{name}>{value}</{name}>" for name, value in zip(names, (driver, cuda), strict=True))
    report = f'<?xml version="1.0" ?>\n<nvidia_smi_log>{versions}{entries}</nvidia_smi_log>'
    kind = '[ "$1" = --query-gpu=compute_cap ] && exec echo 8.9'
    return files | {"usr/local/bin/nvidia-smi": f"#!/bin/sh\n{kind}\necho 'WARNING: infoROM is corrupted\n{report}'\n"}
