"""A service's environment variables, from its stored files and the user's env file."""

from ..model.runnable import Runnable
from ..state import store, userfiles


def stored_environment(name: str, stored: store.Store) -> dict[str, str]:
    parts = (stored.environment(name, file) for file in (store.MANAGED, store.TOKENS, store.SECRETS))
    return {variable: value for part in parts for variable, value in part.items()}


def full_environment(service: Runnable, stored: store.Store) -> dict[str, str]:
    """Return the stored values, under those of the user's env file."""
    return stored_environment(service.name, stored) | userfiles.read(service, stored.layout).environment
