"""What a role says about its service. The host stores this, so fields are only ever added.

A value typed Any may hold references, such as {"$ref": "chat.url"}, that the plan fills in.
Users' text is kept in fields of its own and is never searched for references.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from .inference import Budget, Build, Choice, Inference
from .sources import Model, Program

Profile = Literal["strict", "relaxed"]
Network = Literal["none", "host"]
# "uninstalled" is what `<name>-ctl uninstall` leaves: no units, but enough to install again.
State = Literal["started", "stopped", "uninstalled", "absent"]


@dataclass
class Port:
    number: int
    variable: str
    health: str = "/health"
    # Set when the program listens on this UNIX socket, inside its sandbox, instead of on TCP.
    socket: str = ""


@dataclass
class Fault:
    """A reply that would mislead a client, which the switchboard turns into a 400 with this message."""

    status: int
    contains: str
    message: str


@dataclass
class Offer:
    """A capability that the switchboard serves on the host and grants to other services."""

    port: str
    routes: list[str]
    facts: dict[str, Any] = field(default_factory=dict)
    # The variable behind each fact, for messages.
    variables: dict[str, str] = field(default_factory=dict)
    # Whether callers on the host are kept to the routes too.
    closed: bool = False
    faults: list[Fault] = field(default_factory=list)
    # The real request that proves it after a start, and the variable that holds its API key, if it is given one.
    api: Literal["", "chat", "embedding", "rerank", "transcription", "speech"] = ""
    key: str = ""


@dataclass
class Need:
    role: str
    at_least: dict[str, int] = field(default_factory=dict)


@dataclass
class Config:
    """A JSON file in the data home, into which the managed keys are merged at each start."""

    path: str
    content: dict[str, Any]
    overrides: dict[str, Any] = field(default_factory=dict)
    # Arguments with which the program checks its config and exits.
    validate: list[str] = field(default_factory=list)


@dataclass
class Ask:
    """How to have one turn with an assistant over its OpenAI-style API."""

    port: str
    token: str
    path: str = "/v1/chat/completions"
    # The request field that names a conversation, so that each question starts a new one.
    session_field: str = ""
    # Regular expressions for errors that the assistant passes off as answers.
    failures: list[str] = field(default_factory=list)


@dataclass
class Supply:
    """Where downloads come from and go to. Each service keeps its own, as it was last deployed."""

    models_dir: str = "/data/public/machine-learning"
    hub_url: str = "https://huggingface.co"
    conda_channel: str = "conda-forge"
    # Proxies, package mirrors and tokens. Only downloads see these.
    download_env: dict[str, str] = field(default_factory=dict)


@dataclass
class Service:
    name: str
    role: str
    summary: str
    program: Program
    # The arguments of each process. They share a sandbox, and end together.
    processes: list[list[Any]]
    unit: str = ""
    command: str = ""
    state: State = "started"
    # The service that a companion is removed with.
    part_of: str = ""
    assistant: bool = False
    profile: Profile = "strict"
    network: Network = "none"
    # For a strict service whose runtime compiles code as it runs.
    write_execute: bool = False
    # Modules of Paddock's `adapters` package to run beside the program, each with its arguments.
    adapters: list[list[Any]] = field(default_factory=list)
    ports: dict[str, Port] = field(default_factory=dict)
    offers: dict[str, Offer] = field(default_factory=dict)
    needs: dict[str, Need] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)
    environment: dict[str, Any] = field(default_factory=dict)
    # Environment variables whose values are generated once, on the host.
    tokens: list[str] = field(default_factory=list)
    config: Config | None = None
    ask: Ask | None = None
    start_timeout: int = 120
    stop_timeout: int = 30
    supply: Supply = field(default_factory=Supply)
    # Main memory that it takes apart from any model.
    memory_mb: int = 0
    inference: Inference | None = None
    budget: Budget = field(default_factory=Budget)
    # Made on the host, by the memory plan.
    choice: Choice | None = None
    # The user's own values.
    env: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)
    extra_args: list[str] = field(default_factory=list)
    private_mounts: list[str] = field(default_factory=list)
    extra_mounts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.unit = self.unit or self.name
        self.command = self.command or f"{self.name}-ctl"

    @property
    def installed(self) -> bool:
        return self.state in ("started", "stopped")

    @property
    def model_sets(self) -> list[dict[str, Model]]:
        """Its own models, and every set that it might choose instead."""
        holders: list[Inference | Build] = [self.inference, *self.inference.builds.values()] if self.inference else []
        return [self.models, *(entry for holder in holders for entry in holder.catalogue)]
