"""A test host, seen as root, as the owner and through Ansible."""

import contextlib
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pexpect
import pytest
import testinfra
import yaml
from lab.common import ROOT
from lab.hosts import Host

from tests.support import upstream

SCENARIO = ROOT / "molecule/default"
INFERENCE = {
    "local-llm-ggml": 50080,
    "local-embedding": 50082,
    "local-rerank": 50086,
    "local-speech-to-text": 50090,
    "local-text-to-speech": 50095,
}
UNITS = ("paddock-switchboard", "paddock-egress", *INFERENCE, "tools-bridge", "nanobot", "hermes-gateway", "librefang")
# For tests that are slow, and that do not depend on the release.
ON_DEBIAN_12, ON_DEBIAN_13 = (pytest.mark.parametrize("machine", [f"debian{n}"], indirect=True) for n in (12, 13))
# For tests of what the releases do differently.
ON_BOTH = pytest.mark.parametrize("machine", ["debian12", "debian13"], indirect=True)


@dataclass
class Play:
    rc: int
    output: str

    @property
    def changed(self):
        return int(re.findall(r"changed=(\d+)", self.output)[-1])

    @property
    def table(self):
        """The result of each host in a rollout's closing table."""
        rows = self.output.partition("HOST  RESULT")[2].partition("\n\n")[0]
        return dict(re.findall(r"^ +(\S+)  (would change|\w+)", rows, re.MULTILINE))

    @property
    def message(self):
        """The one failure, with Ansible's line wrapping undone."""
        (failure,) = re.findall(r"^fatal: .*?=> *\n(.*?)\n\n?(?=\S)", self.output, re.MULTILINE | re.DOTALL)
        return yaml.safe_load(failure)["msg"]


class Unsafe(str):
    """Text that Ansible must not read as a template."""


yaml.SafeDumper.add_representer(Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", text, style='"'))


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.3)
    return result


class Machine:
    def __init__(self, name, user="ai", inventory=SCENARIO / "inventory"):
        self.name, self.user, self.inventory = name, user, inventory
        self.lab = Host(name)
        self.root = self._connect("root")
        self.owner = self._connect(user)

    def _connect(self, user):
        return testinfra.get_host(f"ssh://{user}@{self.name}", ssh_config=str(self.lab.ssh_config))

    @property
    def home(self):
        return self.root.user(self.user).home

    def run(self, script):
        """Run a shell script as the owner, over SSH with no login shell."""
        return self.owner.run("bash -c %s", f'PATH="$HOME/.local/bin:$PATH"\n{script}')

    def sh(self, script):
        done = self.run(script)
        assert done.rc == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout.rstrip("\n")

    def write(self, path, content, user=None):
        """Put bytes in a file. A relative path is in the owner's home."""
        raw = content.encode() if isinstance(content, str) else content
        subprocess.run([*self.lab.ssh(user or self.user), f"cat > {shlex.quote(path)}"], input=raw, check=True)

    def terminal(self, command):
        argv = [*self.lab.ssh(self.user, "-tt"), f'PATH="$HOME/.local/bin:$PATH"; {command}']
        return pexpect.spawn(argv[0], argv[1:], encoding="utf-8", timeout=90, env={**os.environ, "TERM": "xterm"})

    def play(self, variables=None, *options, playbook="site.yml", check=True, limit=None, controller=None):
        """Run a playbook on this host, or on `limit`, with extra variables given as a mapping or as YAML text.

        `controller` is a folder to have as the home, and to work in, instead of the checkout.
        """
        with tempfile.TemporaryDirectory() as folder:
            extra = Path(folder, "extra.yml")
            extra.write_text(variables if isinstance(variables, str) else yaml.safe_dump(variables or {}))
            if not isinstance(playbook, str):
                Path(folder, "play.yml").write_text(
                    yaml.safe_dump([{"hosts": "all", "gather_facts": False, **playbook}])
                )
                playbook = f"{folder}/play.yml"
            argv = [Path(sys.executable).with_name("ansible-playbook"), "-i", self.inventory, "-l", limit or self.name]
            environment = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
            environment |= {"ANSIBLE_ROLES_PATH": str(SCENARIO / "roles"), "ANSIBLE_NOCOLOR": "1"}
            if controller:
                environment |= {"HOME": str(controller), "PYTHONPATH": "", "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"}
            done = subprocess.run(
                [*argv, "-e", f"@{extra}", *options, playbook],
                cwd=controller or ROOT,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
        assert not check or done.returncode == 0, done.stdout
        return Play(done.returncode, done.stdout)

    def role(self, role, *options, check=True, **variables):
        """Deploy one of the collection's roles alone. Variables are given by their endings."""
        named = {name if "paddock" in name else f"{role}_{name}": value for name, value in variables.items()}
        return self.play(named, *options, playbook={"roles": [f"paddock.stack.{role}"]}, check=check)

    def probe(self, *options, check=True, **variables):
        """Deploy the probe role alone, as a stranger's playbook would."""
        named = {f"probe_{name}": value for name, value in variables.items()}
        return self.play(named, *options, playbook={"roles": ["probe"]}, check=check)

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

    def listeners(self):
        """Apart from SSH, and Squid on its private address."""
        found = (row.split()[3] for row in self.root.check_output("ss -Hltn").splitlines())
        return {address for address in found if not re.fullmatch(r".*:22|127\.89\..*:50099", address)}

    def snapshot(self):
        """Paddock's files and running processes, to compare before and after."""
        folders = ".config .local/state .local/bin agent-private"
        listing = self.sh(f"find {folders} -type f ! -name lock -exec sha256sum {{}} + -o -type d -print | sort")
        return listing, self.pids()

    @contextlib.contextmanager
    def foreign_server(self, port, *command):
        """A listener of root's, outside Paddock."""
        argv = command or ("python3", "-m", "http.server", "-d", "/usr/share/doc", "-b", "127.0.0.1", str(port))
        self.root.check_output(f"systemd-run --quiet --collect --unit=foreign-{port} {shlex.join(argv)}")
        try:
            eventually(lambda: any(address.endswith(f":{port}") for address in self.listeners()))
            yield
        finally:
            self.root.check_output(f"systemctl stop foreign-{port}")

    @contextlib.contextmanager
    def upstream(self):
        """A mirror of the shipped defaults, with stand-in files. Yields the variables that lead to it."""
        sources = subprocess.run(["tar", "-c", "plugins", "tests/support"], cwd=ROOT, capture_output=True, check=True)
        self.write("/root/sources.tar", sources.stdout, "root")
        self.root.check_output("tar -xf /root/sources.tar -C /root")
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
