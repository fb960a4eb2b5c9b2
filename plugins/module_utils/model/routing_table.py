"""What the model router is told: which models each caller has, and the headers that it shares with the switchboard."""

from dataclasses import dataclass, field
from typing import Literal

from .chat_models import DailyBudget, Price

# The router's one grant, which leads back to the switchboard.
ONWARD = "onward"
# On the way in: the key of the caller in the table.
CALLER = "X-Paddock-Caller"
# On the way out: the server to go to, and whether the switchboard is to add that server's key.
TARGET, ADD_KEY = "X-Paddock-Target", "X-Paddock-Add-Key"
# Both ways: what keeps a holder to one server of a pool.
HOLDER = "X-Paddock-Holder"
COUNT_TOKENS = "/v1/messages/count_tokens"
CHAT_ROUTES = ("/v1/chat/completions", "/v1/completions", "/v1/responses", "/v1/messages", COUNT_TOKENS)


@dataclass
class Model:
    name: str
    # A capability or, for a model of an API, the switchboard's backend.
    target: str
    routes: list[str]
    dialect: Literal["local", "openai", "anthropic"] = "local"
    context: int = 0
    # What stands for /v1 in its paths.
    base: str = "/v1"
    price: Price = field(default_factory=Price)
    # 0 where the server has no fixed number, or is one of a pool's.
    slots: int = 0
    # For a server that can save prompts: its service, and the idle seconds after which it forgets them.
    saved_by: str = ""
    idle_seconds: int = 0

    @property
    def remote(self) -> bool:
        return self.dialect != "local"

    @property
    def own_name(self) -> str:
        """What its server calls it."""
        return self.name.partition("/")[2] if self.remote else self.name


@dataclass
class Caller:
    # Empty for the users of a port on the host, who bring their own keys and are not counted.
    holder: str
    models: list[Model]
    # Whether a request goes on to the later models. Otherwise it has to name one, if there are several.
    falls_back: bool = False
    # Whether any name will do.
    any_name: bool = False
    budget: DailyBudget = field(default_factory=DailyBudget)
