import contextlib
import io
import random
import struct
import tracemalloc

import gguf as upstream
import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.install import headers
from plugins.module_utils.model import gguf
from plugins.module_utils.model.sources import Model
from tests.support import ggufs

WHOLE = ggufs.small_file(ggufs.SMOL | {"attention.sliding_window_pattern": [1, 0]})
HUGE = 10**12


def profile(content, kind="gguf"):
    return gguf.read_header(io.BytesIO(content).read, len(content), kind, "the file")


def test_a_file_cut_anywhere_is_called_truncated():
    assert profile(WHOLE).shape.layers == 30
    for length in range(4, len(WHOLE)):
        with pytest.raises(PaddockError, match="the file is truncated"):
            profile(WHOLE[:length])


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        (b"\xef\xbb\xbf\n<!DOCTYPE html><title>Sign in", "gguf", "is an HTML page"),
        (b"<html>", "other", "is an HTML page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "ggml", "Git LFS pointer"),
        (b"", "gguf", "is empty"),
        (b"PK\3\4", "gguf", "is not a GGUF"),
        (WHOLE, "ggml", "is not a whisper.cpp model"),
        (b"GGUF\1\0\0\0", "gguf", "GGUF version"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_impostor_is_named(content, kind, message):
    with pytest.raises(PaddockError, match=message):
        profile(content, kind)


@pytest.mark.parametrize(
    "start",
    [
        b"<!doctype html>",
        b"GGUF" + struct.pack("<IQQ", 3, HUGE, 0),
        b"GGUF" + struct.pack("<IQQQ", 3, 0, 1, HUGE),
        b"GGUF" + struct.pack("<IQQQIIQ", 3, 0, 1, 0, 9, 8, HUGE),
        b"GGUF" + struct.pack("<IQQQIIQQ", 3, 0, 1, 0, 9, 8, 1, HUGE),
        ggufs.header({"block_count": 2**30}),
        ggufs.header(ggufs.SMOL, {"weights": 2 * HUGE}),
    ],
    ids=range(7),
)
def test_a_huge_bad_file_is_refused_from_its_first_bytes(start):
    source = io.BytesIO(start + bytes(100_000))
    tracemalloc.start()
    with pytest.raises(PaddockError):
        gguf.read_header(source.read, HUGE, "gguf", "the file")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert source.tell() < 1000
    assert peak < 10**6


def test_no_damage_gives_a_traceback():
    chance, refused = random.Random(7), 3000
    for _ in range(refused):
        damaged = bytearray(WHOLE)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.choice((0, 1, 8, 9, 255, chance.randrange(256)))
        with contextlib.suppress(PaddockError):
            profile(bytes(damaged))
            refused -= 1
    assert 0 < refused < 3000


@pytest.mark.parametrize("kind", upstream.GGML_QUANT_SIZES, ids=lambda kind: kind.name)
def test_a_whole_file_of_any_tensor_type_is_accepted(kind):
    values, size = upstream.GGML_QUANT_SIZES[kind]
    start = ggufs.header({}, {"w": 4096}).replace(struct.pack("<QI", 1024, 0), struct.pack("<QI", 1024, kind))
    content = start + bytes(1024 // values * size)
    assert profile(content).size == len(content)


@pytest.mark.parametrize("faults", [[], ["no range"], ["cut", (429, {"Retry-After": "0"})]])
def test_a_header_is_read_before_the_download(downloader, mirror, faults):
    mirror.files["/o/r/resolve/main/m.gguf"], mirror.faults = WHOLE, faults
    model = Model("hf:o/r/m.gguf", "llm_model", format="gguf")
    assert headers.read(model, downloader.place(model), downloader) == profile(WHOLE)
    assert mirror.requests[0][2]["Range"].startswith("bytes=0-")
    assert not downloader.place(model).path.parent.exists()


@pytest.mark.parametrize(("content", "message"), [(WHOLE[:-1], "is truncated"), (b"<html>", "is an HTML page")])
def test_a_bad_download_is_refused_before_it_begins(downloader, mirror, content, message):
    mirror.files["/o/r/resolve/main/m.gguf"] = content
    model = Model("hf:o/r/m.gguf", "llm_model", format="gguf")
    with pytest.raises(PaddockError, match=f"^llm_model: .* {message}"):
        headers.read(model, downloader.place(model), downloader)
