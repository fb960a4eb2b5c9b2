import threading

import pytest

from plugins.module_utils.install.depot import Depot
from plugins.module_utils.layout import Layout
from plugins.module_utils.model.description import Supply
from tests.support.mirror import Mirror


@pytest.fixture
def layout(tmp_path):
    (tmp_path / "a home").mkdir()
    return Layout("ai", tmp_path / "a home", tmp_path / "run")


@pytest.fixture
def new_mirror():
    servers = []

    def start():
        servers.append(Mirror())
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def mirror(new_mirror):
    return new_mirror()


@pytest.fixture
def depot(layout, mirror, tmp_path):
    supply = Supply(str(tmp_path / "models"), mirror.url, download_env={"no_proxy": "*", "HF_TOKEN": "hf_secret"})
    found = Depot(layout, supply, tmp_path)
    found.web.pause = 0
    return found
