import pytest

from tests.support import ordering
from tests.support.machine import Machine

# The one host on which `make test` runs a file's tests, chosen so that both hosts finish together.
# A file that is not listed runs on both, and a test that names its own hosts keeps them.
USUAL_HOSTS = {
    "debian12": "any_program bad_input capacity ctl host network reconcile removal text untouched user_files tools"
    " chat_models saved_prompts",
    "debian13": "assistant audit cards egress inference load modules paddock confinement logins signal routes npm"
    " nanoclaw_docker publish cache_isolation",
}
_USUAL = {f"test_{name}": host for host, names in USUAL_HOSTS.items() for name in names.split()}


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """The tests of one host run one after another. Those that name no host use Debian 13."""
    for item in items:
        host = _host_of(item)
        item.add_marker(pytest.mark.xdist_group(host))
        has_a_twin = host in item.name and not any("machine" in m.args[0] for m in item.iter_markers("parametrize"))
        if has_a_twin and _USUAL.get(item.path.stem, host) != host:
            item.add_marker(pytest.mark.thorough)
    yield
    items.sort(key=lambda item: (_host_of(item), ordering.rank(item)))


def _host_of(item):
    return "debian12" if "debian12" in item.name else "debian13"


@pytest.fixture(scope="session", params=["debian12", "debian13"])
def machine(request):
    return Machine(request.param)


@pytest.fixture
def probed(machine):
    """The host, from which the probe and all that it stored are removed afterwards."""
    yield machine
    machine.sh("if test -e .local/state/paddock/services/probe; then paddock purge --yes probe; fi")


@pytest.fixture(scope="module")
def with_probe(machine):
    """One probe for the tests of a file."""
    machine.probe(private_mounts=["diary"])
    yield machine
    machine.sh("paddock purge --yes probe")
