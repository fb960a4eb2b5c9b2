"""With stand-ins for /proc, /sys and nvidia-smi."""

import os

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.plan import instructions
from plugins.module_utils.system import processor


def put(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
    (root / name).chmod(0o755)


@pytest.mark.parametrize(
    ("machine", "line", "steps", "idle"),
    [
        ("x86_64", "flags\t: fpu sse2 ssse3", ["no vector instructions"], []),
        ("x86_64", "flags\t: sse4_2 avx avx2 fma f16c avx512f", ["AVX2", "AVX", "SSE 4.2"], ["AVX", "AVX2"]),
        ("aarch64", "Features\t: fp asimd asimdhp asimddp", ["dot products", "plain ARMv8"], ["dot products"]),
    ],
)
def test_the_steps_and_the_idle_instructions_are_those_that_the_processor_has(tmp_path, machine, line, steps, idle):
    put(tmp_path, "proc/cpuinfo", f"processor\t: 0\n{line}\nvmx flags\t: avx512bw\n")
    flags = processor.flags(tmp_path)
    assert [step.name for step in instructions.steps(machine, flags)][: len(steps) + 1] == ["native", *steps]
    assert instructions.unused(["SSE3", "NEON"], flags) == idle
    assert instructions.unused(["AVX", "AVX2", "DOTPROD"], flags) == []


def test_an_update_of_the_microcode_changes_no_flag(tmp_path):
    put(tmp_path, "proc/cpuinfo", "flags : avx2 md_clear smep ssbd amx_tile\n")
    assert processor.flags(tmp_path) == {"avx2", "amx_tile"}


@pytest.mark.parametrize(("gib", "jobs"), [(1, 1), (9, 4), (200, 16)])
def test_the_compilers_fit_in_the_free_memory(tmp_path, monkeypatch, gib, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _pid: set(range(16)))
    put(tmp_path, "proc/meminfo", f"MemAvailable:  {gib * 2**20} kB\n")
    assert processor.compile_jobs(tmp_path) == jobs


def test_cards_are_named_as_their_compilers_name_them(tmp_path, monkeypatch):
    with pytest.raises(PaddockError, match="does not say what kind"):
        processor.card_kinds("rocm", tmp_path)
    for node, version in enumerate((0, 110501, 90010)):
        put(tmp_path, f"sys/class/kfd/kfd/topology/nodes/{node}/properties", f"gfx_target_version {version}\n")
    assert processor.card_kinds("rocm", tmp_path) == ["gfx1151", "gfx90a"]
    put(tmp_path, "nvidia-smi", "#!/bin/sh\nprintf '8.6\\n12.0\\n8.6\\n'")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert processor.card_kinds("cuda") == ["120-real", "86-real"]
