import pytest

from tests.support.machine import Machine


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of one host run one after another. Those that name no host use Debian 13."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("debian12" if "debian12" in item.name else "debian13"))


@pytest.fixture(scope="session", params=["debian12", "debian13"])
def machine(request):
    return Machine(request.param)


@pytest.fixture
def probed(machine):
    """The host, from which the probe and all that it stored are removed afterwards."""
    yield machine
    machine.sh("! test -e .local/state/paddock/services/probe || paddock purge --yes probe")


@pytest.fixture(scope="module")
def with_probe(machine):
    """One probe for the tests of a file."""
    machine.probe(private_mounts=["diary"])
    yield machine
    machine.sh("paddock purge --yes probe")
