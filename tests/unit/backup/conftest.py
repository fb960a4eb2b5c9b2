import pytest

from tests.support import backups


@pytest.fixture
def used(stack):
    """The stack, with a repository and some data."""
    stack.deploy(host=backups.settings(stack))
    backups.write(stack, "then")
    return stack
