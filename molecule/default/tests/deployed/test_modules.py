"""The modules on their own: check, apply, check again, apply again."""

import shlex

import pytest

from tests.support import direct


def four_ways(machine, module, arguments, made):
    """The last goes through a playbook, which shows that Ansible sends all that the module imports."""
    arguments = {"user": "ai", **arguments}

    def call(check_mode):
        if module == "reconcile":  # Its action turns the descriptions into text.
            return machine.deploy(roles=None, check_mode=check_mode, **arguments)
        return direct.module(machine, module, arguments, check_mode=check_mode)

    checked = call(check_mode=True)
    assert checked.changed == 1
    assert made in checked.output
    assert not machine.owner.file(made).exists
    assert [call(check_mode).changed for check_mode in (False, True)] == [1, 0]
    assert machine.play(playbook={"tasks": [{f"paddock.stack.{module}": arguments}]}).changed == 0
    assert machine.owner.file(made).user == "ai"


def test_agent_private_mounts(machine):
    four_ways(machine, "agent_private_mounts", {"mounts": "recipes 'tax papers':ro"}, "agent-private/tax papers")


def test_bwrap_profile_gives_a_working_sandbox(machine):
    arguments = {"name": "notes", "profile": "relaxed", "private_mounts": ["notes:ro"], "path": "~/notes.bwrap"}
    four_ways(machine, "bwrap_profile", arguments, "notes.bwrap")
    home = shlex.quote(machine.home)
    script = f"touch ~/made {home}/agent-private/notes/refused; ls -A {home}"
    seen = machine.run(f"bwrap --args 3 sh -c {shlex.quote(script)} 3< notes.bwrap").stdout
    assert seen.split() == [".local", "agent-private", "agent-shared"]
    assert machine.sh("find .local/sandbox/notes agent-private/notes -type f") == ".local/sandbox/notes/made"


def test_reconcile_runs_a_description_with_no_role(machine):
    service = {
        "name": "files",
        "role": "files",
        "summary": "a web server",
        "program": {"source": "path", "executable": "~/my tools/serve"},
        "processes": [["7004"]],
        "ports": {"web": {"number": 7004, "variable": "files_port", "health": "/"}},
    }
    machine.sh("install -D /dev/null 'my tools/serve'")
    machine.write("my tools/serve", "#!/bin/sh\nexec python3 -m http.server $1\n")
    try:
        four_ways(machine, "reconcile", {"services": [service]}, ".config/systemd/user/files.service")
        machine.sh("rm -r 'my tools'; files-ctl restart")
        assert machine.status("127.0.0.1:7004") == 200
    finally:
        machine.sh("paddock purge --yes files")


@pytest.mark.parametrize("module", ["agent_private_mounts", "bwrap_profile"])
def test_a_name_that_leaves_the_private_folder_is_refused(machine, module):
    arguments = (
        {"mounts": "../.ssh"} if module == "agent_private_mounts" else {"name": "x", "private_mounts": "../.ssh"}
    )
    result = direct.module(machine, module, {"user": "ai", **arguments})
    assert "is not a folder inside ~/agent-private" in result.message
