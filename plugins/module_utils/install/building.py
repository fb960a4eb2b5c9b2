"""Compile a program for this very processor and its cards, in a sandbox with no network."""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .. import files, progress
from ..errors import PaddockError
from ..layout import INSIDE_CODE, INSIDE_RUN
from ..model import schema
from ..model.sources import Program, Recipe
from ..plan import instructions
from ..sandbox import confined, namespace_check
from ..system import processor, runtimes
from . import archive, index, packages, trial_model
from .downloader import Downloader

_RECORD = "built.json"
# Fixed paths inside the sandbox: compilers and their scripts trip over a home with a space in its name.
_WORK, _TOOLKIT, _ROCM = "/work", "/toolkit", "/opt/rocm"
_ALWAYS = (
    *("-GNinja", "-DCMAKE_BUILD_TYPE=Release", "-DBUILD_SHARED_LIBS=ON", "-DGGML_CCACHE=OFF"),
    *("-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON", "-DCMAKE_INSTALL_RPATH=$ORIGIN"),
)
# By back end, a toolkit's name, its compiler and the MB that it takes to install.
_TOOLKITS = {"cuda": ("CUDA", "bin/nvcc", 6000), "vulkan": ("Vulkan", "bin/glslc", 500)}
_TRIAL_SECONDS = 300


@dataclass
class Record:
    """The step that a program was built at, and why each faster one was given up."""

    step: str
    failures: dict[str, str] = field(default_factory=dict)


def identity(recipe: Recipe) -> list[str]:
    """Return all that decides the program. Roles with the same share one, and other hardware gets a new one."""
    rocm = files.read_text(Path(_rocm_folder(), ".info/version")) if recipe.backend == "rocm" else ""
    hardware = [platform.machine(), *sorted(processor.flags()), *processor.card_kinds(recipe.backend), rocm]
    return [recipe.package, recipe.sha256.lower(), recipe.backend, *recipe.options, *hardware]


def record(executable: str) -> Record | None:
    return schema.read(Record, Path(executable).parent.parent / _RECORD)


def toolkit_program(backend: str, requirements: list[str], role: str) -> Program:
    name, compiler, size = _TOOLKITS[backend]
    wanted = Program("conda-forge", "toolkit", compiler, requirements=requirements, disk_mb=size)
    wanted.chosen_by = f"the {name} toolkit for {role}_source: build"
    return wanted


def install_toolkit(program: Program, role: str, prefix: Path, downloader: Downloader) -> None:
    packages.from_conda(program, role, prefix, downloader, seen_at=_TOOLKIT)


def install(
    program: Program, recipe: Recipe, role: str, prefix: Path, toolkit: Path | None, downloader: Downloader
) -> None:
    """Fill the prefix with the fastest build that passes its trial."""
    namespace_check.require_namespaces()
    work, package = prefix / "work", downloader.layout.programs / f".{prefix.name}.download"
    index.fetch(recipe.package, program.version, recipe.sha256, role, package, downloader)
    try:
        archive.unpack_folder(package, recipe.folder, work / "source", role)
    finally:
        package.unlink()
    if toolkit:
        (prefix / "toolkit").symlink_to(toolkit)  # A server finds CUDA's libraries by this.
    workshop = _Workshop(Path(program.executable).name, recipe, role, work, toolkit, downloader.code)
    failures: dict[str, str] = {}
    for step in instructions.steps(platform.machine(), processor.flags()):
        if failure := workshop.compile(step) or workshop.try_out():
            failures[step.name] = failure
            continue
        (work / "tree/bin").rename(prefix / "bin")
        shutil.rmtree(work)
        files.write(prefix / _RECORD, files.as_json({"step": step.name, "failures": failures}))
        return
    tried = "".join(f"\n{name}: {failure}" for name, failure in failures.items())
    raise PaddockError(f"No build of {workshop.target} works here. Choose another {role}_version or _source.{tried}")


@dataclass
class _Workshop:
    target: str
    recipe: Recipe
    role: str
    work: Path
    toolkit: Path | None
    code: Path

    @progress.step("compiling")
    def compile(self, step: instructions.Step) -> str:
        """Build at this step. Return what failed if a lower one may do better, and raise if not.

        Only ggml's code for the processor differs between the steps, so each later one is quick.
        """
        tree = f"{_WORK}/tree"
        outputs = [f"-DCMAKE_{kind}_OUTPUT_DIRECTORY={tree}/bin" for kind in ("RUNTIME", "LIBRARY")]
        options = [*_ALWAYS, *outputs, *_backend_options(self.recipe.backend), *self.recipe.options, *step.options]
        done = self._run(["cmake", "-S", f"{_WORK}/source", "-B", tree, *options])
        if not done.returncode:
            jobs = str(processor.compile_jobs())
            argv = ["nice", "cmake", "--build", tree, "--target", self.target, "--parallel", jobs]
            done = self._run(argv, hear=_tally)
        if not done.returncode:
            return ""
        said = done.stdout + done.stderr
        failed = [line for line in said.splitlines() if line.startswith("FAILED:")]
        if failed and all("/ggml-cpu" in line for line in failed) and "Killed" not in said:
            return "the compiler cannot write code for it"
        lines = [line[:300] for line in said[max(0, said.find("FAILED:")) :].strip().splitlines()]
        killed = "The compiler was killed, most likely for lack of memory. " * ("Killed" in said)
        raise PaddockError(
            f"Could not compile {self.target} for {self.recipe.backend}. {killed}"
            f"Cure the cause below, or choose another {self.role}_source or {self.role}_backend.\n"
            + "\n".join(lines[:20] if failed else lines[-20:])
        )

    @progress.step("trying the build")
    def try_out(self) -> str:
        """Have the program write a token on the processor. Return what went wrong, if anything."""
        model = f"source/{self.recipe.trial_model}" if self.recipe.trial_model else "trial.gguf"
        if not self.recipe.trial_model:
            (self.work / model).write_bytes(trial_model.content())
        server = [f"{_WORK}/tree/bin/{self.target}", "--model", f"{_WORK}/{model}", *self.recipe.trial_arguments]
        try:
            done = self._run([*INSIDE_RUN, "install.trial", self.recipe.api, *server], _TRIAL_SECONDS)
        except subprocess.TimeoutExpired:
            return f"it wrote no token in {_TRIAL_SECONDS} s"
        return (done.stdout.strip() or done.stderr.strip()[-300:] or "its trial failed") if done.returncode else ""

    def _run(
        self, argv: list[str], timeout: float | None = None, hear: Callable[[str], None] | None = None
    ) -> subprocess.CompletedProcess[str]:
        readable = {INSIDE_CODE: self.code}
        environment = {"HOME": "/tmp", "LC_ALL": "C"}
        if self.toolkit:
            readable[_TOOLKIT] = self.toolkit
            environment["PATH"] = f"/usr/bin:/bin:{_TOOLKIT}/bin"
        if self.recipe.backend == "rocm":
            readable |= {path: Path(path) for path in (_ROCM, os.path.realpath(_ROCM))}
            environment["ROCM_PATH"] = _rocm_folder()
        return confined.run(argv, readable, {_WORK: self.work}, "none", environment, timeout=timeout, hear=hear)


def _tally(line: str) -> None:
    """Pass on the count with which Ninja begins a line."""
    if count := re.match(r"\[(\d+)/(\d+)\] ", line):
        progress.tally(int(count[1]), int(count[2]))


def _rocm_folder() -> str:
    return runtimes.rocm()[1] or _ROCM


def _backend_options(backend: str) -> list[str]:
    kinds = ";".join(processor.card_kinds(backend))
    # The toolkit's own compilers and C headers: NVIDIA's compiler refuses those of a newer distribution.
    compilers = f"{_TOOLKIT}/bin/{platform.machine()}-conda-linux-gnu"
    return {
        "cpu": [],
        # The libraries are all the host's: its driver may need a newer C++ library than a toolkit's.
        "vulkan": [
            *("-DGGML_VULKAN=ON", f"-DVulkan_GLSLC_EXECUTABLE={_TOOLKIT}/bin/glslc"),
            *(f"-DVulkan_INCLUDE_DIR={_TOOLKIT}/include", f"-DSPIRV-Headers_DIR={_TOOLKIT}/share/cmake/SPIRV-Headers"),
        ],
        "rocm": [
            "-DGGML_HIP=ON",
            f"-DCMAKE_HIP_ARCHITECTURES={kinds}",
            f"-DCMAKE_HIP_COMPILER={_rocm_folder()}/lib/llvm/bin/clang++",
        ],
        "cuda": [
            *("-DGGML_CUDA=ON", f"-DCMAKE_CUDA_ARCHITECTURES={kinds}", f"-DCMAKE_CUDA_COMPILER={_TOOLKIT}/bin/nvcc"),
            *(f"-DCMAKE_C_COMPILER={compilers}-gcc", f"-DCMAKE_CXX_COMPILER={compilers}-g++"),
            f"-DCMAKE_CUDA_HOST_COMPILER={compilers}-g++",
            f"-DCMAKE_INSTALL_RPATH=$ORIGIN;$ORIGIN/../toolkit/lib;{_TOOLKIT}/lib",
            "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined",  # Its linker does not see the host's driver.
            "-DGGML_CUDA_NCCL=OFF",  # The host's copy would bring in the host's C headers.
        ],
    }[backend]
