"""Mistakes that only the host can see. Each stops the run with nothing changed."""

import shutil

import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.description import Port
from plugins.module_utils.model.host import Backup, Host
from tests.support.services import assistant, server
from tests.support.stand_in_host import standalone
from tests.support.stand_in_systemd import RefusedError


@pytest.fixture
def refused(stack):
    def attempt(*services, **request):
        """A real change rides along, so that a run which went ahead would show."""
        before = stack.contents()
        with pytest.raises(PaddockError) as caught:
            stack.deploy(standalone(env={"CHANGED": "1"}), *services, **request)
        assert (stack.contents(), stack.systemd.events) == (before, [])
        return str(caught.value)

    return attempt


def on_port(number):
    return server(ports={"api": Port(number, "llm_port", socket="/tmp/llm.sock")})


def test_a_foreign_listener(stack, refused):
    stack.foreign_ports = {7002}
    assert "set bot_port to a free port" in refused(assistant(ports={"api": Port(7002, "bot_port")}))
    assert "set llm_port to a free port" in refused(on_port(7002))
    assert stack.deploy(on_port(7003))["changed"]


def test_a_clash_with_a_stored_service(refused):
    assert "bot_port and llm_port are both 8900" in refused(on_port(8900))


def test_removing_what_a_stored_service_needs(refused):
    assert "bot needs chat" in refused(remove=["llm"])


@pytest.mark.parametrize("name", ["linked", "linked/below"])
def test_a_mount_through_a_symbolic_link(stack, refused, name):
    (stack.layout.home / "elsewhere").mkdir()
    files.link(stack.layout.private / "linked", str(stack.layout.home / "elsewhere"))
    message = refused(assistant(private_mounts=[name]))
    assert message.startswith("bot_private_mounts: ")
    assert "is a symbolic link. Put a real folder there" in message
    assert stack.deploy(assistant(private_mounts=["real/below"]))["steps"] == ["restart bot"]


@pytest.mark.parametrize("path", ["~", "/", "~/.config", "~/.local/bin:rw", "~/.local/state/paddock/services", "{run}"])
def test_a_mount_that_would_open_the_sandbox(stack, refused, path):
    assert "bot_extra_mounts: mounting" in refused(assistant(extra_mounts=[path.format(run=stack.layout.run.parent)]))
    (stack.layout.home / "papers").mkdir()
    assert stack.deploy(assistant(extra_mounts=["~/papers"]))["steps"] == ["restart bot"]


@pytest.mark.parametrize("path", [".config/systemd/user/new.service", ".local/bin/new-ctl"])
def test_a_unit_or_a_command_that_is_not_paddocks(stack, refused, path):
    files.write(stack.layout.home / path, b"somebody's own\n")
    assert "is not Paddock's" in refused(standalone("new", 7012))
    (stack.layout.home / path).unlink()
    assert stack.deploy(standalone("new", 7012))["steps"] == ["start new"]


def test_too_little_disk_for_a_snapshot(stack, refused, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path, real=shutil.disk_usage: real(path)._replace(free=0))
    assert "Too little disk" in refused(assistant(program=stack.program("2")))


@pytest.mark.parametrize(
    ("program", "message"),
    [("haproxy", "HAProxy refuses"), ("systemd-analyze", "'never' is no time"), ("true", "No sandbox can start")],
)
def test_what_a_tool_of_the_host_refuses(stack, refused, program, message):
    def refuse(arguments):
        raise RefusedError("no")

    stack.before[program] = refuse
    assert message in refused(on_port(7003), host=Host(backup=Backup("/backups", "a password", schedule="never")))


def test_state_of_a_newer_format(stack, refused):
    files.write(stack.layout.state / "format", b"99\n")
    assert "newer Paddock" in refused()
