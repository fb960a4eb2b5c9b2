"""What a service may reach beyond the host, and who may call it. The host stores these."""

from dataclasses import dataclass, field


@dataclass
class Api:
    """Somebody's HTTP API, to which the switchboard adds the key."""

    url: str
    key: str
    header: str = "Authorization"
    # Put before the key. auto is "Bearer " for the header Authorization, and otherwise nothing.
    prefix: str = "auto"


@dataclass
class Egress:
    # Each is a name, or *. and a name for all below it.
    names: list[str] = field(default_factory=list)
    networks: list[str] = field(default_factory=list)
    # The URL of a proxy that everything has to go through.
    proxy: str = ""
    apis: dict[str, Api] = field(default_factory=dict)


@dataclass
class Callers:
    """Who may call an inference port on the host, beside programs and pages on loopback."""

    hosts: list[str] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)
