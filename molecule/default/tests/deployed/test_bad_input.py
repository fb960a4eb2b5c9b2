"""Mistakes that only the host can see. Each stops the run with one message and nothing changed."""

import pytest

WRONG = "0" * 64
# A real change rides along with each mistake, so that a run which went ahead would show.
CHANGE = {"paddock_services": ["local_llm", "nanobot"], "local_llm_env": {"CHANGED": "1"}}


@pytest.fixture
def refused(machine):
    def attempt(variables):
        before = machine.snapshot()
        message = machine.deploy(CHANGE | variables, check=False).message
        assert machine.snapshot() == before
        return message

    return attempt


def test_a_foreign_listener(machine, refused):
    with machine.foreign_server(7002):
        assert "set nanobot_port to a free port" in refused({"nanobot_port": 7002})
        assert "set local_llm_port to a free port" in refused({"local_llm_port": 7002})


def test_a_clash_with_a_stored_service(refused):
    message = refused({"paddock_services": ["local_llm"], "local_llm_port": 8900})
    assert "local_llm_port and nanobot_api_port are both 8900" in message


@pytest.mark.parametrize("name", ["linked", "linked/below"])
def test_a_mount_through_a_symbolic_link(machine, refused, name):
    machine.sh("mkdir -p elsewhere; ln -sfn ~/elsewhere agent-private/linked")
    message = refused({"nanobot_private_mounts": [name]})
    assert message.startswith("nanobot_private_mounts: ")
    assert "is a symbolic link. Put a real folder there" in message
    assert machine.sh("ls elsewhere") == ""


@pytest.mark.parametrize("path", ["~", "/", "~/.config", "~/.local/bin:rw", "/run"])
def test_a_mount_that_would_open_the_sandbox(refused, path):
    assert "nanobot_extra_mounts: mounting" in refused({"nanobot_extra_mounts": [path]})


def test_a_wrong_checksum(machine, refused):
    assert "Correct local_llm_model_sha256" in refused({"local_llm_model_sha256": WRONG})
    with machine.upstream() as mirror:
        assert "Correct local_llm_sha256" in refused(
            mirror | {"local_llm_source": "release", "local_llm_sha256": WRONG}
        )


def test_too_little_disk(machine, refused):
    machine.as_root("mkdir -p /mnt/small && mount -t tmpfs -o size=50m,uid=ai,mode=755 small /mnt/small")
    big = {"local_llm_model": "http://127.0.0.1:7002/chat.gguf", "local_llm_model_sha256": WRONG}
    try:
        with machine.foreign_server(7002):
            message = refused(big | {"paddock_models_dir": "/mnt/small"})
        assert machine.sh("ls -A /mnt/small") == ""
    finally:
        machine.as_root("umount /mnt/small")
    assert "Too little disk for local_llm_model" in message
    assert "move paddock_models_dir" in message


def test_a_config_that_the_program_refuses(refused):
    message = refused({"nanobot_config": {"agnets": {}, "gateway": {"heartbeat": 7}}})
    assert "Correct nanobot_config" in message
    assert "agnets" in message


def test_a_version_that_does_not_exist(refused):
    assert "nanobot_version" in refused({"nanobot_version": "0.0.0.1"})


def test_a_unit_that_is_not_paddocks(machine, refused):
    machine.write(".config/systemd/user/probe.service", "[Service]\nExecStart=/bin/true\n")
    try:
        assert "is not Paddock's" in refused({"paddock_services": ["local_llm", "nanobot", "probe"]})
    finally:
        machine.sh("rm .config/systemd/user/probe.service")


@pytest.mark.parametrize(
    ("making", "cause"),
    [("head -c 99M /srv/small-models/chat.gguf", "is truncated"), ("echo '<!DOCTYPE html>'", "is an HTML page")],
)
def test_a_model_that_is_not_one(machine, refused, making, cause):
    machine.sh(f"{making} > bad.gguf")
    assert f"local_llm_model: {machine.home}/bad.gguf {cause}" in refused({"local_llm_model": "~/bad.gguf"})
