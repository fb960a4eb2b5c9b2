import contextlib
import gc
import tempfile
from pathlib import Path

import pytest

from plugins.module_utils.install.downloader import Downloader
from plugins.module_utils.layout import Layout
from plugins.module_utils.model.description import Supply
from plugins.module_utils.system.hardware import detect
from tests.support.background import serving
from tests.support.mirror import Mirror
from tests.support.services import assistant, server
from tests.support.stand_in_host import StandInHost, standalone

# Templates and YAML make so many objects that, by default, collecting them takes a good part of the run.
gc.set_threshold(50_000)


@pytest.fixture
def layout(tmp_path):
    (tmp_path / "a home").mkdir()
    return Layout("ai", tmp_path / "a home", tmp_path / "run")


@pytest.fixture
def host(tmp_path, monkeypatch):
    """An empty stand-in host."""
    (tmp_path / "host").mkdir()
    return StandInHost(tmp_path / "host", monkeypatch)


@pytest.fixture
def stack(host):
    """A stand-in host that runs a server, an assistant that needs it, and a service that needs nothing."""
    host.deploy(server(), assistant(), standalone())
    host.systemd.events.clear()
    return host


@pytest.fixture
def new_mirror():
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(serving(Mirror()))


@pytest.fixture
def mirror(new_mirror):
    return new_mirror()


@pytest.fixture
def downloader(layout, mirror, tmp_path):
    supply = Supply(str(tmp_path / "models"), mirror.url, download_env={"no_proxy": "*", "HF_TOKEN": "hf_secret"})
    found = Downloader(layout, supply, tmp_path)
    found.web.pause = 0
    return found


@pytest.fixture
def hardware_of(tmp_path, monkeypatch):
    """Detect the hardware of a stand-in machine."""

    def detect_in(files, gib=32, told=None):
        root = Path(tempfile.mkdtemp(dir=tmp_path))
        for name, text in {"proc/meminfo": f"MemTotal:  {gib * 2**20} kB\n", **files}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
            (root / name).chmod(0o755)
        with monkeypatch.context() as patch:
            patch.setenv("PATH", str(root / "usr/local/bin"))
            found = detect(told, root)
        found.runtimes["glibc"] = "2.41"
        return found

    return detect_in
