"""A test host, seen as root, as the owner and through Ansible."""

import contextlib
import functools
import json
import os
import re
import shlex
import socket
import subprocess
import tempfile

import pexpect
import pytest
import testinfra
from lab.common import ROOT
from lab.hosts import MODELS, Host

from tests.support import direct, plays, upstream
from tests.support.background import eventually

INFERENCE = {
    "local-llm-ggml": 50080,
    "local-embedding": 50082,
    "local-rerank": 50086,
    "local-speech-to-text": 50090,
    "local-text-to-speech": 50095,
}
UNITS = ("paddock-switchboard", "paddock-egress", "paddock-models", *INFERENCE)
UNITS += ("tools-bridge", "nanobot", "hermes-gateway", "librefang")
# For tests that are slow, and that do not depend on the release.
ON_DEBIAN_12, ON_DEBIAN_13 = (pytest.mark.parametrize("machine", [f"debian{n}"], indirect=True) for n in (12, 13))
# For tests of what the releases do differently.
ON_BOTH = pytest.mark.parametrize("machine", ["debian12", "debian13"], indirect=True)

_ON_PATH = 'PATH="$HOME/.local/bin:$PATH"\n'
# The path of a socket has to be short, and a checkout's may not be.
_CONTROL_PATH = f"{tempfile.gettempdir()}/paddock-lab-{os.getuid()}-%C"


def checked(host, script):
    """Return what a script prints. bash ignores the failure of a command after ! or before &&, so avoid those."""
    done = host.run("bash -e -o pipefail -O inherit_errexit -c %s", script)
    assert done.rc == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout.rstrip("\n")


def _named(role, variables):
    return {name if name.startswith("paddock") else f"{role}_{name}": value for name, value in variables.items()}


class Machine:
    def __init__(self, name, user="ai", inventory=ROOT / "molecule/default/inventory"):
        self.name, self.user, self.inventory = name, user, inventory
        self.lab = Host(name)
        self.root = self._connect("root")
        self.owner = self._connect(user)

    def _connect(self, user):
        config = str(self.lab.ssh_config)
        return testinfra.get_host(
            f"ssh://{user}@{self.name}", ssh_config=config, controlpath=_CONTROL_PATH.replace("%", "%%")
        )

    def ssh(self, user, command):
        """The arguments that run a command over the connection that stays open. A new login costs more than most."""
        shared = ("-o", "ControlMaster=auto", "-o", "ControlPersist=60s", "-S", _CONTROL_PATH)
        return [*self.lab.ssh(user, *shared), command]

    @functools.cached_property
    def home(self):
        return self.root.user(self.user).home

    def run(self, script):
        """Run a shell script as the owner, with no login shell. Its status is that of its last command."""
        return self.owner.run("bash -c %s", _ON_PATH + script)

    def sh(self, script):
        """Run a shell script as the owner, and return its output. Any command of it that fails, fails the test."""
        return checked(self.owner, _ON_PATH + script)

    def as_root(self, script):
        return checked(self.root, script)

    def write(self, path, content, user=None):
        """Put bytes in a file. A relative path is in the owner's home."""
        raw = content.encode() if isinstance(content, str) else content
        subprocess.run(self.ssh(user or self.user, f"cat > {shlex.quote(path)}"), input=raw, check=True)

    def terminal(self, command):
        argv = [*self.lab.ssh(self.user, "-tt"), f'PATH="$HOME/.local/bin:$PATH"; {command}']
        return pexpect.spawn(argv[0], argv[1:], encoding="utf-8", timeout=90, env={**os.environ, "TERM": "xterm"})

    def play(self, variables=None, *options, limit=None, **more):
        """Run a playbook on this host, or on `limit`."""
        return plays.run(variables, "-i", self.inventory, "-l", limit or self.name, *options, **more)

    def deploy(self, variables=None, *, check=True, check_mode=False, **arguments):
        """Call the reconcile module with no playbook. It installs no package. Without `roles`, it does as site.yml."""
        arguments.setdefault("complete", "roles" not in arguments)
        result = direct.reconcile(self, variables, arguments, check_mode=check_mode)
        assert not (check and result.rc), result.message
        return result

    def role(self, role, *, check=True, **variables):
        """Deploy one role alone, with no playbook. Its variables are given by their endings."""
        return self.deploy(_named(role, variables), roles=[role], check=check)

    def probe(self, **variables):
        return self.role("probe", **variables)

    def play_role(self, role, *options, check=True, **variables):
        """Deploy one role alone, from a stranger's playbook."""
        playbook = {"roles": [role if role == "probe" else f"paddock.stack.{role}"]}
        return self.play(_named(role, variables), *options, playbook=playbook, check=check)

    def journal(self):
        """The owner's whole journal, for a test that something is not in it."""
        text = self.sh("journalctl --user --all --output=cat | tr -cd '[:print:]\\n'")
        assert "Started" in text
        return text

    def inside(self, script):
        """Run a shell script inside the probe's own unit."""
        done = json.loads(self.sh(f"curl -sS --data-binary {shlex.quote(script)} 127.0.0.1:7001"))
        return subprocess.CompletedProcess(script, done["rc"], done["stdout"], done["stderr"])

    def received(self):
        """The environment and the arguments that reached the probe, as bytes."""
        report = json.loads(self.sh("curl -sS 127.0.0.1:7001"))
        environment = dict(bytes.fromhex(entry).split(b"=", 1) for entry in report["environment"])
        return environment, [bytes.fromhex(argument) for argument in report["arguments"]]

    def show(self, unit, name):
        return self.sh(f"systemctl --user show --value -p {name} {unit}")

    def pids(self, units=UNITS):
        return dict(zip(units, self.show(" ".join(units), "MainPID").split(), strict=True))

    def status(self, url):
        return int(self.root.run("curl -s -m 20 -o /dev/null -w %s %s", "%{http_code}", url).stdout)

    def secret(self, name, variable):
        """Learn a service's token or password as its owner would."""
        addresses = json.loads(self.sh(f"{name}-ctl url --reveal --json"))["addresses"]
        return next(row["secret"] for row in addresses if row["variable"] == variable)

    def listeners(self):
        """Apart from SSH, and Squid on its private address."""
        found = (row.split()[3] for row in self.as_root("ss -Hltn").splitlines())
        return {address for address in found if not re.fullmatch(r".*:22|127\.89\..*:50099", address)}

    def remove_account(self):
        self.root.run(f"loginctl disable-linger {self.user}; loginctl terminate-user {self.user}")
        eventually(lambda: self.root.run(f"pgrep -u {self.user}").rc, 120)
        self.root.run(f"userdel -rf {self.user}")

    def receive_checkout(self, folder):
        """Copy the project's files to the host, as they are now."""
        listing = "git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T -"
        self.write(
            "checkout.tar", subprocess.run(listing, shell=True, cwd=ROOT, capture_output=True, check=True).stdout
        )
        self.sh(f"mkdir {folder}; tar -xf checkout.tar -C {folder}; rm checkout.tar")

    def snapshot(self):
        """Paddock's files and running processes, to compare before and after."""
        folders = ".config .local/state .local/bin agent-private"
        listing = self.sh(f"find {folders} -type f ! -name lock -exec sha256sum {{}} + -o -type d -print | sort")
        return listing, self.pids()

    @contextlib.contextmanager
    def foreign_server(self, port, *command):
        """A listener of root's, outside Paddock. Unless it is `command`, it serves the small models."""
        argv = command or ("python3", "-m", "http.server", "-d", MODELS, "-b", "127.0.0.1", str(port))
        self.as_root(f"systemd-run --quiet --collect --unit=foreign-{port} {shlex.join(argv)}")
        try:
            eventually(lambda: any(address.endswith(f":{port}") for address in self.listeners()))
            yield
        finally:
            self.as_root(f"systemctl stop foreign-{port}")

    @contextlib.contextmanager
    def upstream(self):
        """A mirror of the shipped defaults, with stand-in files. Yields the variables that lead to it."""
        sources = subprocess.run(["tar", "-c", "plugins", "tests/support"], cwd=ROOT, capture_output=True, check=True)
        self.write("/root/sources.tar", sources.stdout, "root")
        self.as_root("tar -xf /root/sources.tar -C /root")
        with self.foreign_server(7100, "env", "-C", "/root", "python3", "-m", "tests.support.upstream", "7100"):
            yield upstream.variables("http://127.0.0.1:7100")

    @contextlib.contextmanager
    def tunnel(self, port):
        """Yields a URL on the controller that leads to a loopback port of the host."""
        with socket.socket() as spare:
            spare.bind(("127.0.0.1", 0))
            near = spare.getsockname()[1]
        forward = ("-L", f"127.0.0.1:{near}:127.0.0.1:{port}", "-o", "ExitOnForwardFailure=yes")
        argv = [*self.lab.ssh("root", *forward), "echo ready; cat"]
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as ssh:
            assert ssh.stdout.readline() == b"ready\n"
            try:
                yield f"http://127.0.0.1:{near}"
            finally:
                ssh.terminate()
