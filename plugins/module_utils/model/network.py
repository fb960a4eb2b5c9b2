"""What a service may reach beyond the host, and who may call it. The host stores these."""

from dataclasses import dataclass, field

from .chat_models import ApiModel


@dataclass
class Api:
    """Somebody's HTTP API, to which the switchboard adds the key."""

    url: str
    # Only a server of models may do without.
    key: str = ""
    header: str = "Authorization"
    # Put before the key. auto is "Bearer " for the header Authorization, and otherwise nothing.
    prefix: str = "auto"
    # Whether the key goes in the path instead, as Telegram's Bot API has it.
    bot_path: bool = False
    models: dict[str, ApiModel] = field(default_factory=dict)

    @property
    def header_value(self) -> str:
        usual = "Bearer " if self.header.lower() == "authorization" else ""
        return (usual if self.prefix == "auto" else self.prefix) + self.key


@dataclass
class Egress:
    # Each is a name, or *. and a name for all below it. Here and below, :PORT limits an entry to that port.
    names: list[str] = field(default_factory=list)
    networks: list[str] = field(default_factory=list)
    # The URL of a proxy that everything has to go through.
    proxy: str = ""
    apis: dict[str, Api] = field(default_factory=dict)
    # The APIs behind its `_chat_models`, each with only those models. It reaches them through the router alone.
    model_apis: dict[str, Api] = field(default_factory=dict)
    # Names and networks that are refused, whatever else allows them.
    denied: list[str] = field(default_factory=list)
    # The servers that the owner has named for channels and MCP. These may have private addresses.
    declared: list[str] = field(default_factory=list)
    # The public names that its channels use.
    implied: list[str] = field(default_factory=list)


@dataclass
class Verdicts:
    """What the user has said of destinations with `paddock allow` and `deny`."""

    allowed: list[str] = field(default_factory=list)
    denied: list[str] = field(default_factory=list)


@dataclass
class Callers:
    """Who may call an inference port on the host, beside programs and pages on loopback."""

    hosts: list[str] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)
