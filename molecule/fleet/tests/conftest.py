import pytest

from tests.support import fleet


@pytest.fixture(scope="session")
def desk():
    return fleet.host("desk")


@pytest.fixture(scope="session")
def gpus():
    return {name: fleet.host(name) for name in ("gpu1", "gpu2")}
