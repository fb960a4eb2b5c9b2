"""A second account is deployed by the last release, from this repository's history, and then by this checkout.

Its chat server and its assistant are stand-ins, which need no download.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import pytest
from lab.common import ROOT

from tests.support.machine import Machine

RELEASED = "39c8e64542344a1ccb1b8aca8e1179780d6c5378"
STATE, DATA = ".local/state/paddock/services/zeroclaw", ".local/sandbox/zeroclaw"
VARIABLES = {
    "ansible_user": "root",
    "paddock_user": "una",
    "paddock_services": ["local_llm", "zeroclaw"],
    "paddock_backup_repository": "~/backups",
    "paddock_backup_password": "a password",
    "local_llm_binary": "/srv/upgrade/llama-server",
    "local_llm_device": "cpu",
    "local_llm_port": 7111,
    "zeroclaw_binary": "/srv/upgrade/2/zeroclaw",
    "zeroclaw_port": 7112,
    "zeroclaw_network": "none",
}


@pytest.fixture(scope="module")
def released():
    """Outside pytest's own folders, whose paths are too long for the sockets of Ansible's connections."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        Path(folder, ".lab").symlink_to(ROOT / ".lab")  # Its inventory finds the way to the host there.
        yield Path(folder)


@pytest.fixture(scope="module")
def host(released):
    """It has had two versions of the assistant, a backup, and settings of the user's own."""
    host = Machine("debian13", "una", released / "molecule/default/inventory")
    host.as_root("mkdir -p /srv/upgrade/{1,2}")
    program = (ROOT / "tests/support/stand_in_program.py").read_text()
    host.write("/srv/upgrade/llama-server", (ROOT / "tests/support/stand_in_server.py").read_text(), "root")
    for version in (1, 2):
        host.write(f"/srv/upgrade/{version}/zeroclaw", f"{program}# version {version}\n", "root")
    host.as_root("chmod -R a+rx /srv/upgrade")
    try:
        host.play(VARIABLES | {"zeroclaw_binary": "/srv/upgrade/1/zeroclaw"}, controller=released)
        host.sh(f"echo first > {DATA}/diary; echo MINE=1 > .config/systemd/user/zeroclaw.env")
        host.sh("echo 'mine.colour = \"green\"' > .config/paddock/zeroclaw.toml")
        host.play(VARIABLES, controller=released)
        host.sh(f"echo second > {DATA}/diary; paddock backup; echo third > {DATA}/diary")
        yield host
    finally:
        host.remove_account()


def belongings(host):
    """All that the user would miss, by their own commands where there is one."""
    backups = json.loads(host.sh("paddock backup --list --json"))["backups"]
    return {
        "tokens": host.sh(f"grep TOKEN {STATE}/tokens.env"),
        "env file": host.sh("zeroclaw-ctl exec -- printenv MINE"),
        "overrides": json.loads(host.sh("curl -fsS 127.0.0.1:7112/"))["config"]["mine"],
        "backups": [(row["snapshot"], row["host"], row["time"]) for row in backups],
        "first release": json.loads(host.sh("paddock history --json zeroclaw"))["releases"][0],
        "data": host.sh(f"cat {DATA}/diary"),
    }


def test_an_upgrade_loses_nothing_and_can_be_rolled_back(host, released):
    before = belongings(host)
    assert (len(before["backups"]), before["data"], bool(before["first release"]["snapshot"])) == (1, "third", True)
    host.sh("mkdir old-units; cp .config/systemd/user/*.service old-units")

    assert host.play(VARIABLES | {"paddock_toolbox": []}).changed == 1  # The old units, below, would not mount one.
    assert "host.prepare" not in host.sh("cat .config/systemd/user/zeroclaw.service")
    assert belongings(host) == before

    host.sh("cp old-units/* .config/systemd/user; systemctl --user daemon-reload")
    host.sh("grep -q host.prepare old-units/zeroclaw.service; grep -q host.upkeep old-units/paddock-upkeep.service")
    host.sh("zeroclaw-ctl restart; systemctl --user start paddock-upkeep.service; paddock status")

    host.sh("paddock rollback --to 1 zeroclaw")
    assert host.sh(f"cat {DATA}/diary; zeroclaw-ctl exec -- sh -c 'tail -1 $(command -v zeroclaw)'").splitlines() == [
        "first",
        "# version 1",
    ]
    host.sh("paddock restore zeroclaw")
    assert belongings(host) == before | {"data": "second"}

    # The release cannot read what is stored of the running services, and would take their ports for a stranger's.
    host.play(VARIABLES, playbook="playbooks/uninstall.yml")
    host.play(VARIABLES, controller=released)
    assert "host.prepare" in host.sh("cat .config/systemd/user/zeroclaw.service")
    assert host.sh(f"grep TOKEN {STATE}/tokens.env; cat {DATA}/diary") == f"{before['tokens']}\nsecond"
    assert host.sh("zeroclaw-ctl exec -- printenv MINE") == before["env file"]
