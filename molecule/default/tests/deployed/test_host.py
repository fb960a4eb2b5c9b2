"""What the host role leaves, and when it asks for root."""

import pytest

from tests.support.machine import Machine


def test_the_owner_lingers_and_has_its_folders(machine):
    assert machine.root.file("/var/lib/systemd/linger/ai").exists
    for path, mode in (
        (f"{machine.home}/agent-shared", 0o700),
        (f"{machine.home}/agent-private", 0o700),
        ("/data/public/machine-learning", 0o755),
    ):
        folder = machine.root.file(path)
        assert (folder.user, folder.group, folder.mode) == ("ai", "ai", mode)
    assert machine.root.file("/data").user == "root"


def test_no_system_wide_proxy_is_started_or_enabled(machine):
    proxy = machine.root.service("haproxy")
    assert not proxy.is_running
    assert not proxy.is_enabled


def test_missing_and_listed_packages_are_installed_and_a_system_wide_proxy_is_not_disturbed(machine):
    machine.as_root("systemctl enable --now haproxy; apt-get remove -y python3-venv")
    before = machine.as_root("systemctl show -p MainPID haproxy")
    try:
        assert machine.play({"host_packages": ["ed"]}).changed == 1
        assert machine.root.package("ed").is_installed
        assert machine.root.package("python3-venv").is_installed
        assert machine.as_root("systemctl show -p MainPID haproxy") == before != "MainPID=0"
        assert machine.root.service("haproxy").is_enabled
    finally:
        machine.as_root("systemctl disable --now haproxy")


def test_the_owner_needs_no_root_once_nothing_is_missing(machine):
    machine.as_root("chmod 0 /usr/bin/sudo")
    try:
        assert machine.play({"ansible_user": "ai", "paddock_user": ""}).changed == 0
    finally:
        machine.as_root("chmod 4755 /usr/bin/sudo")


def test_an_administrator_with_sudo_can_deploy_for_the_owner(machine):
    machine.as_root("useradd -m boss; echo 'boss ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/boss")
    try:
        for options in ((), ("--become",)):
            assert machine.play({"ansible_user": "boss", "paddock_user": "ai"}, *options).changed == 0
    finally:
        Machine(machine.name, "boss").remove_account()
        machine.as_root("rm /etc/sudoers.d/boss")


@pytest.fixture
def workstation():
    """A second account on Debian 13, with a password for sudo and a fresh copy of the project."""
    person = Machine("debian13", "pat")
    person.as_root("useradd -m -s /bin/bash -G sudo pat; echo pat:open-sesame | chpasswd")
    person.as_root("apt-get install -y --no-install-recommends make")
    person.receive_checkout("checkout")
    yield person
    person.remove_account()


def test_make_up_installs_the_shipped_defaults_and_asks_for_the_password_once(workstation):
    """The mirror has upstream's names and layout. Its llama-server and its model are stand-ins."""
    with workstation.upstream() as mirror:
        settings = " ".join(f"{name}={value}" for name, value in mirror.items())
        settings += " paddock_models_dir=~/models local_llm_port=7101 nanobot_port=7102 nanobot_api_port=7103"
        settings += " paddock_models_port=7109"
        command = f"""make -C checkout up ARGS="-e '{settings} nanobot_ui=no'" """
        first = workstation.terminal(command)
        first.expect("Root is needed to .*keep the services of pat running", timeout=300)
        first.expect("output is hidden")
        first.waitnoecho(5)
        first.sendline("open-sesame")
        first.expect(r"failed=(\d+)", timeout=600)
        assert first.match[1] == "0", first.before
        assert "open-sesame" not in first.before
    assert workstation.run("paddock status").rc == 0
    assert "Qwen3.6-35B-A3B-UD-Q4_K_M.gguf" in workstation.sh("find models -type f")
    assert "changed=0 " in workstation.sh(command)
