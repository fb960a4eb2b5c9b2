"""`_source: build`, with stand-ins for the index, CMake, the server and bwrap. The trial is the real one."""

import base64
import dataclasses
import json
import os
import platform
from pathlib import Path

import gguf
import pytest
import yaml
from lab.common import ROOT

from plugins.module_utils import progress
from plugins.module_utils.display.tracker import Tracker
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.install import artefacts, building, trial_model
from plugins.module_utils.model.description import Service
from plugins.module_utils.model.sources import Program, Recipe
from plugins.module_utils.sandbox import confined, namespace_check
from plugins.module_utils.system import commands, processor
from tests.support.inventory import describe
from tests.support.mirror import sha256, tarball

XEON = {"sse4_2", "avx", "avx2", "fma", "f16c", "bmi2", "amx_int8", "avx512_vnni"}
XEON |= {f"avx512{part}" for part in ("f", "cd", "vl", "dq", "bw")}
FILE = "/files/a_server-1.2.tar.gz"
RUN = f"""
import importlib, sys
sys.path.insert(0, {str(ROOT)!r})
sys.exit(importlib.import_module("plugins.module_utils." + sys.argv[1]).main(sys.argv[2:]))
"""


class Site:
    """A host with a Xeon that lists AMX, and an index that has one source package."""

    def __init__(self, downloader, mirror, patch):
        self.downloader, self.mirror, self.runs, self.flags = downloader, mirror, [], XEON
        (downloader.code / "run.py").write_text(RUN)
        (downloader.code / "cmake").symlink_to(ROOT / "tests/support/stand_in_cmake.py")
        downloader.environment["UV_DEFAULT_INDEX"] = f"{mirror.url}/simple"
        patch.setattr(confined, "run", self.unconfined)
        patch.setattr(namespace_check, "fault", lambda: None)
        patch.setattr(platform, "machine", lambda: "x86_64")
        patch.setattr(processor, "flags", lambda: self.flags)
        self.publish()

    def publish(self, **project):
        members = {"top/vendor/it/CMakeLists.txt": json.dumps(project).encode(), "top/vendor/it/small.bin": b""}
        self.mirror.files[FILE] = content = tarball(members | {"top/setup.py": b"never run"})
        links = ("/files/a_server-1.2-py3-none-any.whl", "/files/a_server-1.20.tar.gz", f"../..{FILE}")
        page = "".join(f'<a href="{link}#sha256={sha256(content)}">' for link in links)
        self.mirror.files["/simple/a-server/"] = page.encode()

    def unconfined(self, argv, readable, writable, network, environment, timeout, hear):
        self.runs.append((argv, network, writable, environment))
        for inside, outside in (readable | writable).items():
            argv = [f"{outside}{word.removeprefix(inside)}" if word.startswith(inside) else word for word in argv]
        options = {"env": {"PATH": f"{self.downloader.code}:{os.defpath}"}, "cwd": self.downloader.code}
        return commands.follow(argv, hear, **options) if hear else commands.capture(argv, **options)

    def locate(self, role="llm", version="1.2", **recipe):
        program = Program("build", version, "bin/server", recipe=Recipe("a-server", "vendor/it", **recipe))
        return artefacts.locate(Service(role, role, "", program, [[]]), self.downloader)

    def build(self, **changes):
        found, fetches = self.locate(**changes)
        for fetch in fetches:
            fetch.run()
        return Path(found.executable)


@pytest.fixture
def site(downloader, mirror, monkeypatch):
    return Site(downloader, mirror, monkeypatch)


def switches(server):
    return {name for name, value in json.loads(server.with_name("cache").read_text()).items() if value == "ON"}


def test_it_is_built_once_for_all_roles_with_no_network_and_again_for_another_processor(site):
    server = site.build()
    assert building.record(str(server)) == building.Record("native")
    assert "GGML_NATIVE" in switches(server)
    assert sorted(os.listdir(server.parents[1])) == [".paddock-complete", "bin", "built.json"]
    assert os.listdir(server.parents[2]) == [server.parents[1].name]
    work = {"/work": server.parents[1] / "work"}
    assert [(network, writable) for _argv, network, writable, _variables in site.runs] == [("none", work)] * 3
    assert "hf_secret" not in str(site.runs)
    found, fetches = site.locate("embedding")
    assert (found.executable, fetches) == (str(server), [])
    site.flags = XEON - {"amx_int8"}
    assert len(site.locate()[1]) == 1


def test_a_build_says_how_far_it_is(site):
    tracker, shown = Tracker(lambda: 0), []
    with progress.listening(tracker.hear), progress.listening(lambda _event: shown.append(tracker.status())):
        site.build()
    assert [status for status in shown if "files" in status] == [f"compiling: {n} of 2 files, 0 s" for n in (1, 2)]


@pytest.mark.parametrize("recipe", [{}, {"api": "transcription", "trial_model": "small.bin"}])
def test_a_build_that_dies_at_its_first_token_steps_down(site, recipe):
    site.publish(illegal=["GGML_NATIVE"])
    server = site.build(**recipe)
    assert building.record(str(server)) == building.Record("AVX-512", {"native": "it died (Illegal instruction)"})
    assert {"GGML_AVX512", "GGML_AVX512_VNNI", "GGML_AVX2"} <= switches(server)
    assert not {"GGML_NATIVE", "GGML_AVX512_VBMI"} & switches(server)


def test_so_does_one_that_cannot_be_compiled_or_writes_nothing(site):
    site.publish(uncompilable=["GGML_NATIVE"], silent=["GGML_AVX512"])
    server = site.build()
    failures = {"native": "the compiler cannot write code for it", "AVX-512": "it wrote no token"}
    assert building.record(str(server)) == building.Record("AVX2", failures)
    assert not [name for name in switches(server) if "512" in name]


@pytest.mark.parametrize(
    ("project", "message", "runs"),
    [
        ({"broken": "common/chat.o"}, r"(?s)Could not compile server for cpu.*llm_source.*\nFAILED: common/chat", 2),
        ({"illegal": ["BUILD_SHARED_LIBS"]}, r"(?s)No build of server works.*\nno vector instructions: it died", 18),
    ],
)
def test_a_build_that_fails_says_why_and_leaves_nothing(site, project, message, runs):
    site.publish(**project)
    with pytest.raises(PaddockError, match=message):
        site.build()
    assert len(site.runs) == runs
    assert os.listdir(site.downloader.layout.programs) == []


def test_nothing_is_compiled_unless_it_has_the_pinned_or_the_first_digest(site):
    with pytest.raises(PaddockError, match=r"has the checksum .* Correct llm_sha256"):
        site.build(sha256="0" * 64)
    assert site.runs == []
    site.build()
    site.runs.clear()
    site.publish(changed=True)
    with pytest.raises(PaddockError, match="at first install"):
        site.build(options=["-DOTHER=ON"])
    assert site.runs == []


def test_nothing_is_compiled_where_no_sandbox_can_start(site, monkeypatch):
    monkeypatch.setattr(namespace_check, "fault", lambda: ("No sandbox can start.", "Allow it."))
    with pytest.raises(PaddockError, match="No sandbox can start"):
        site.build()
    assert site.runs == []


def test_a_version_that_the_index_lacks_is_named(site):
    with pytest.raises(PaddockError, match=r"no source package of version 1\.3.*llm_version is a version of a-server"):
        site.build(version="1.3")


def test_the_password_of_an_index_goes_to_it_alone_and_into_no_message(site, new_mirror):
    other, index = new_mirror(), site.mirror
    other.files, index.redirects[FILE] = dict(index.files), {"Location": other.url + FILE}
    site.downloader.environment["UV_DEFAULT_INDEX"] = f"{index.url.replace('//', '//me:p%40ss@')}/simple/"
    with pytest.raises(PaddockError) as refusal:
        site.build(version="1.3")
    assert "p%40ss" not in str(refusal.value)
    site.build()
    assert {sent["Authorization"] for *_, sent in index.requests} == {f"Basic {base64.b64encode(b'me:p@ss').decode()}"}
    assert [sent.get("Authorization") for *_, sent in other.requests] == [None]


@pytest.mark.parametrize(
    ("backend", "kinds", "wanted"),
    [
        ("vulkan", [], {"GGML_VULKAN": "ON"}),
        ("rocm", ["gfx1100", "gfx90a"], {"GGML_HIP": "ON", "CMAKE_HIP_ARCHITECTURES": "gfx1100;gfx90a"}),
        ("cuda", ["86-real"], {"GGML_CUDA": "ON", "CMAKE_CUDA_ARCHITECTURES": "86-real"}),
    ],
)
def test_a_card_gets_a_build_of_its_own(site, monkeypatch, backend, kinds, wanted):
    plain = site.locate()[0].executable
    monkeypatch.setattr(processor, "card_kinds", lambda _backend: kinds)
    server = site.build(backend=backend)
    assert wanted.items() <= json.loads(server.with_name("cache").read_text()).items()
    assert str(server) != plain


@pytest.mark.parametrize(
    ("backend", "folders"), [("vulkan", "$ORIGIN"), ("cuda", "$ORIGIN;$ORIGIN/../toolkit/lib;/toolkit/lib")]
)
def test_only_a_cuda_build_loads_libraries_from_its_toolkit(site, monkeypatch, backend, folders):
    monkeypatch.setattr(processor, "card_kinds", lambda _backend: [])
    cache = json.loads(site.build(backend=backend).with_name("cache").read_text())
    assert cache["CMAKE_INSTALL_RPATH"] == folders


def test_the_llama_roles_share_a_build_and_any_toolkit(tmp_path, downloader, monkeypatch):
    monkeypatch.setattr(processor, "card_kinds", lambda backend: ["86-real"] * (backend == "cuda"))
    roles = ("local_llm", "local_embedding", "local_rerank")
    services = describe(tmp_path, yaml.safe_dump({f"{role}_source": "build" for role in roles}), roles)
    folders = {}
    for service in services:
        assert service.inference.builds.keys() == {"cpu", "cuda", "rocm", "vulkan"}
        for backend, build in service.inference.builds.items():
            assert build.program.recipe.backend == backend
            assert {"cmake", "g++"} <= set(build.packages)
            alone = dataclasses.replace(service, program=build.program, models={})
            found, fetches = artefacts.locate(alone, downloader)
            assert sorted(str(fetch.target) for fetch in fetches) == sorted(found.folders)
            folders.setdefault(backend, set()).update(found.folders)
    assert {backend: len(found) for backend, found in folders.items()} == {"cpu": 1, "cuda": 2, "rocm": 1, "vulkan": 2}


@pytest.mark.parametrize(("source", "backends"), [("release", {"cpu"}), ("build", {"cpu", "cuda", "rocm", "vulkan"})])
def test_whisper_can_use_a_card_only_when_it_is_built(tmp_path, source, backends):
    (service,) = describe(tmp_path, f"local_speech_to_text_source: {source}", ["local_speech_to_text"])
    builds = service.inference.builds
    assert builds.keys() == backends
    assert "--no-gpu" in builds["cpu"].processes[0]
    for backend in backends - {"cpu"}:
        assert (builds[backend].program.recipe.backend, builds[backend].processes) == (backend, [])


def test_a_build_number_is_refused_as_the_version_of_a_build(tmp_path):
    with pytest.raises(PaddockError, match="version of the source package llama-cpp-python"):
        describe(tmp_path, "{local_llm_source: build, local_llm_version: '9222'}", ["local_llm"])


def test_the_blank_model_is_whole_as_ggufs_own_reader_sees_it(tmp_path):
    (tmp_path / "blank.gguf").write_bytes(trial_model.content())
    tensors = gguf.GGUFReader(tmp_path / "blank.gguf").tensors
    ends = [tensor.data_offset + tensor.n_bytes for tensor in tensors]
    assert ends == [*(tensor.data_offset for tensor in tensors[1:]), len(trial_model.content())]
    assert {tensor.tensor_type.name for tensor in tensors} >= {"F16", "BF16", "Q4_0", "Q8_0", "Q4_K", "Q5_K", "Q6_K"}
