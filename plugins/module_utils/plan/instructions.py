"""Which of a processor's instructions a build of ggml should use. llama.cpp and whisper.cpp both compute with ggml."""

from collections.abc import Collection, Set
from dataclasses import dataclass

# From the narrowest set to the widest: its name, the flags that it needs, and ggml's switches by their own flags.
_X86 = (
    ("SSE 4.2", {"sse4_2"}, {"SSE42": "sse4_2"}),
    ("AVX", {"avx"}, {"AVX": "avx"}),
    ("AVX2", {"avx2", "fma", "f16c"}, {"AVX2": "avx2", "FMA": "fma", "F16C": "f16c", "BMI2": "bmi2"}),
    (
        "AVX-512",
        {"avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw"},
        {"AVX512": "avx512f", "AVX512_VBMI": "avx512vbmi", "AVX512_VNNI": "avx512_vnni"},
    ),
)
_ARM = (
    ("dot products", {"asimddp", "asimdhp"}, "armv8.2-a+dotprod+fp16"),
    ("int8 matrices", {"asimddp", "asimdhp", "i8mm"}, "armv8.2-a+dotprod+fp16+i8mm"),
)
# The sets whose lack costs much, by the names under which ggml reports them.
_REPORTED = {
    "AVX": "AVX",
    "AVX2": "AVX2",
    "AVX-512": "AVX512",
    "dot products": "DOTPROD",
    "int8 matrices": "MATMUL_INT8",
}


@dataclass(frozen=True)
class Step:
    name: str
    options: list[str]


def steps(machine: str, flags: Set[str]) -> list[Step]:
    """List the builds to try, the fastest first. Each sets every switch, since CMake remembers those of the last."""
    native, plain = ["-DGGML_NATIVE=ON"], ["-DGGML_NATIVE=OFF"]
    if machine == "aarch64":
        found = [Step("plain ARMv8", [*plain, "-DGGML_CPU_ARM_ARCH=armv8-a"])]
        found += [Step(name, [*plain, f"-DGGML_CPU_ARM_ARCH={arch}"]) for name, needs, arch in _ARM if needs <= flags]
    else:
        switches = {switch: False for _name, _needs, own in _X86 for switch in own}
        found = [Step("no vector instructions", plain + _options(switches))]
        for name, needs, own in _X86:
            if needs <= flags:
                switches |= {switch: flag in flags for switch, flag in own.items()}
                found.append(Step(name, plain + _options(switches)))
    return [Step("native", native), *reversed(found)]


def unused(features: Collection[str], flags: Set[str]) -> list[str]:
    """Name the processor's sets of instructions that a program with these features leaves idle."""
    offered = (name for name, needs, _how in (*_X86, *_ARM) if needs <= flags and name in _REPORTED)
    return [name for name in offered if _REPORTED[name] not in features]


def _options(switches: dict[str, bool]) -> list[str]:
    return [f"-DGGML_{switch}={'ON' if on else 'OFF'}" for switch, on in switches.items()]
