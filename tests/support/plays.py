"""Run ansible-playbook as a user would, and read what it prints."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from lab.common import ROOT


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


def as_yaml(variables):
    return variables if isinstance(variables, str) else yaml.safe_dump(variables or {})


def run(variables, *options, playbook="site.yml", check=True, controller=None):
    """Variables are a mapping or YAML text. A playbook is a path, or the keys of one play.

    `controller` is a folder to have as the home, and to work in, instead of the checkout.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    environment |= {"ANSIBLE_ROLES_PATH": str(ROOT / "molecule/default/roles"), "ANSIBLE_NOCOLOR": "1"}
    if controller:
        environment |= {"HOME": str(controller), "PYTHONPATH": "", "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"}
    with tempfile.TemporaryDirectory() as folder:
        extra = Path(folder, "extra.yml")
        extra.write_text(as_yaml(variables))
        if not isinstance(playbook, str):
            Path(folder, "play.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, **playbook}]))
            playbook = f"{folder}/play.yml"
        done = subprocess.run(
            [Path(sys.executable).with_name("ansible-playbook"), "-e", f"@{extra}", *options, playbook],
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
