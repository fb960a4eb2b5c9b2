"""The collection as its users install it. The host is its own controller, with nothing but ansible-core."""

import pytest
import yaml
from lab import packaged
from lab.common import ROOT
from lab.demo import closing_check

UV = "~/.local/share/paddock/tools/bin/uv --no-cache --system-certs"
OLDEST, NEWEST = "2.19.0", "2.22.0"


def from_the_archive(machine, tmp_path):
    machine.write("controller/stack.tar.gz", packaged.build(tmp_path).read_bytes())
    return "stack.tar.gz"


def from_git(machine, tmp_path):
    machine.as_root("apt-get install -y --no-install-recommends git")
    machine.receive_checkout("/tmp/stack")
    machine.sh(
        "cd /tmp/stack; git init -q; git add -A; git -c user.name=test -c user.email=test@example.org commit -qm it"
    )
    return "git+file:///tmp/stack"


@pytest.mark.parametrize(
    ("machine", "core", "source"),
    [("debian12", OLDEST, from_git), pytest.param("debian13", NEWEST, from_the_archive, marks=pytest.mark.thorough)],
    indirect=["machine"],
)
def test_it_installs_converges_without_a_warning_and_answers(machine, core, source, tmp_path):
    inside = "cd controller; export LC_ALL=C.UTF-8 PATH=$PWD/venv/bin:$PATH; "
    machine.sh(f"mkdir -p controller/{{group,host}}_vars; {UV} venv -q /tmp/venv; ln -s /tmp/venv controller/venv")
    try:
        machine.sh(f"{inside}{UV} pip install -q --python venv ansible-core=={core}")
        machine.sh(f"{inside}ansible-galaxy collection install {source(machine, tmp_path)}")
        machine.write("controller/group_vars/all.yml", (ROOT / "inventories/demo/group_vars/all.yml").read_text())
        lab = yaml.safe_load((machine.inventory / "hosts.yml").read_text())["all"]["vars"]
        machine.write("controller/host_vars/here.yml", yaml.safe_dump({n: lab[n] for n in lab if "local_" in n}))
        machine.write("controller/hosts", "here ansible_connection=local ansible_python_interpreter=/usr/bin/python3\n")
        # With this much missing, the run takes the long way, through the host role.
        machine.sh("librefang-ctl stop; rm .local/share/paddock/code/current/complete")
        machine.as_root("rm /var/lib/systemd/linger/ai")
        machine.write("/etc/sudoers.d/controller", "ai ALL=(ALL) NOPASSWD: ALL\n", "root")
        first, second = (machine.sh(f"{inside}ansible-playbook -i hosts paddock.stack.site 2>&1") for _ in range(2))
        assert "changed=2 " in first
        assert "changed=0 " in second
        assert "DEPRECATION" not in first + second
        machine.sh("librefang-ctl status")
        assert "Paris" in closing_check(machine.lab, machine.user, "hermes")
    finally:
        machine.as_root("rm -f /etc/sudoers.d/controller")
        machine.sh("rm -rf controller /tmp/venv /tmp/stack .ansible/collections")
        machine.deploy()
