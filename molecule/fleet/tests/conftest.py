import pytest

from tests.support import fleet, ordering


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=ordering.rank)


@pytest.fixture(scope="session")
def desk():
    return fleet.host("desk")


@pytest.fixture(scope="session")
def gpus():
    return {name: fleet.host(name) for name in ("gpu1", "gpu2")}
