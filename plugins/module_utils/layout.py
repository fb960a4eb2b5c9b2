"""Where everything lives, for one owning account and inside its sandboxes."""

from __future__ import annotations

import os
import pwd
from dataclasses import dataclass
from pathlib import Path

from .errors import PaddockError

PYTHON = "/usr/bin/python3"
# Isolated from the caller's environment and site packages, and quick to start.
PYTHON_FLAGS = ("-I", "-S", "-X", "utf8")

# Paths inside every sandbox.
INSIDE_CODE = "/run/paddock/code"
INSIDE_CONFIG = "/run/paddock/config"
INSIDE_GRANTS = "/run/paddock/grants"
INSIDE_MODELS = "/run/paddock/models"
INSIDE_PORTS = "/run/paddock/ports"
# Runs one of Paddock's modules there.
INSIDE_RUN = (PYTHON, *PYTHON_FLAGS, f"{INSIDE_CODE}/run.py")


@dataclass(frozen=True)
class Layout:
    user: str
    home: Path
    run: Path

    @classmethod
    def of(cls, user: str | None = None) -> Layout:
        """The layout of an account. Neither HOME nor XDG_RUNTIME_DIR is trusted to be set."""
        entry = pwd.getpwnam(user) if user else pwd.getpwuid(os.getuid())
        return cls(entry.pw_name, Path(entry.pw_dir), Path(f"/run/user/{entry.pw_uid}"))

    @classmethod
    def of_caller(cls) -> Layout:
        """For the commands, which act only for the account that they were installed for."""
        uid = os.stat(__file__).st_uid
        if uid != os.getuid():
            user = pwd.getpwuid(uid).pw_name
            raise PaddockError(f"These services belong to {user}. Put `sudo -iu {user}` before the command.")
        return cls.of()

    def expand(self, path: str) -> Path:
        """Read a leading ~ as the owner's home, whoever runs this."""
        if path == "~" or path.startswith("~/"):
            return self.home / path[2:].lstrip("/")
        return Path(path)

    @property
    def shared(self) -> Path:
        return self.home / "agent-shared"

    @property
    def private(self) -> Path:
        return self.home / "agent-private"

    @property
    def units(self) -> Path:
        return self.home / ".config/systemd/user"

    @property
    def commands(self) -> Path:
        return self.home / ".local/bin"

    @property
    def share(self) -> Path:
        return self.home / ".local/share/paddock"

    @property
    def programs(self) -> Path:
        return self.share / "programs"

    @property
    def code(self) -> Path:
        """A link to the installed copy of this package."""
        return self.share / "code/current"

    @property
    def state(self) -> Path:
        return self.home / ".local/state/paddock"

    @property
    def all_grants(self) -> Path:
        return self.run / "paddock/grants"

    @property
    def all_ports(self) -> Path:
        return self.run / "paddock/ports"

    @property
    def described(self) -> Path:
        """What the controller last made of each role. It ends with the boot."""
        return self.run / "paddock/described.json"

    @property
    def switchboard_config(self) -> Path:
        """Alone in its folder, which the switchboard's sandbox sees."""
        return self.state / "switchboard/haproxy.cfg"

    @property
    def host_settings(self) -> Path:
        return self.state / "host.json"

    @property
    def journal(self) -> Path:
        """Exists while a change is under way."""
        return self.state / "journal.json"

    @property
    def backup_mark(self) -> Path:
        """Holds the time of the last whole backup."""
        return self.state / "backed-up"

    @property
    def authority(self) -> Path:
        """The key and the certificate by which this host vouches for itself. No sandbox sees them."""
        return self.state / "pool/authority.pem"

    @property
    def egress_policy(self) -> Path:
        """Alone in its folder, which the proxy's sandbox sees."""
        return self.state / "egress/policy.json"

    @property
    def data_homes(self) -> Path:
        return self.home / ".local/sandbox"

    @property
    def all_overrides(self) -> Path:
        return self.home / ".config/paddock"

    def data_home(self, name: str) -> Path:
        return self.data_homes / name

    def service_state(self, name: str) -> Path:
        return self.state / "services" / name

    def env_file(self, unit: str) -> Path:
        return self.units / f"{unit}.env"

    def overrides(self, name: str) -> Path:
        return self.all_overrides / f"{name}.toml"

    def mounts_drop_in(self, unit: str) -> Path:
        return self.units / f"{unit}.service.d/paddock-mounts.conf"

    def port_socket(self, name: str, port: str) -> Path:
        return self.all_ports / name / f"{port}.sock"

    def launch(self, name: str) -> Path:
        return self.run / "paddock/launch" / name

    def pause_mark(self, name: str) -> Path:
        """Ends with the boot, or with any start of the service."""
        return self.launch(name) / "paused"

    def answer_mark(self, name: str) -> Path:
        """Holds the main process of the last start after which the service was seen to answer."""
        return self.launch(name) / "answered"

    def trial(self, name: str) -> Path:
        """Variables for the next start only."""
        return self.launch(name) / "trial.json"
