"""The probe's versions are scripts that work on its data and then become the probe."""

import json

import pytest

from tests.support import fleet

HOME = ".local/sandbox/probe"
FILL = """
mkdir -p deep/er 'a b'; head -c 3M /dev/urandom > deep/er/blob; echo diary > memory; ln -s /etc/passwd link
ln memory twin; mkfifo pipe; chmod 640 memory
"""


@pytest.fixture
def probed(desk):
    deploy(desk, 1, "")
    assert desk.inside(FILL).returncode == 0
    desk.sh(f"printf 'in good order' > {HOME}/finished")
    yield desk
    desk.sh("paddock purge --yes probe")
    assert desk.run("ls .local/sandbox/.paddock-kept/probe").rc == 2


def deploy(machine, version, script, check=True, **more):
    machine.write(f"probe-{version}", f'#!/bin/sh\n{script}\nVERSION={version} exec /usr/bin/python3 "$@"\n')
    machine.sh(f"chmod +x probe-{version}")
    variables = {"probe_binary": f"~/probe-{version}", **more}
    return machine.deploy(variables, roles=["probe"], check=check)


def version(machine):
    return int(machine.received()[0][b"VERSION"])


def history(machine):
    return json.loads(machine.sh("paddock history --json probe"))


def test_a_version_that_damages_its_data_and_fails_is_rolled_back_byte_for_byte(probed):
    before = fleet.digest(probed, HOME)
    damage = "rm -rf deep link; echo ruined > memory; chmod 0 twin; echo the migration failed; chmod 500 .; exit 1"
    message = deploy(probed, 2, damage, check=False).message
    assert "probe did not come up" in message
    assert "the migration failed" in message
    assert (fleet.digest(probed, HOME), version(probed)) == (before, 1)
    (failed,) = history(probed)["aside"]
    assert failed in message
    assert probed.as_root(f"cat {failed}/memory") == "ruined"
    assert [row["release"] for row in history(probed)["releases"]] == [1]


@pytest.mark.thorough
def test_rollback_on_request_brings_back_program_and_data_and_sets_the_present_aside(probed):
    before = fleet.digest(probed, HOME)
    deploy(probed, 2, "echo migrated > memory; mkdir -p closed; touch closed/file; chmod 0 closed")
    probed.sh("rm probe-1")
    assert [(row["release"], row["changed"], bool(row["snapshot"])) for row in history(probed)["releases"]] == [
        (1, [], True),
        (2, ["program"], False),
    ]
    assert probed.play({"paddock_rollback": "probe"}, "--check", playbook="playbooks/rollback.yml").changed == 1
    assert version(probed) == 2
    probed.play({"paddock_rollback": "probe"}, playbook="playbooks/rollback.yml")
    assert (fleet.digest(probed, HOME), version(probed)) == (before, 1)
    assert probed.sh("cat .local/sandbox/.paddock-kept/probe/*.before-rollback/memory") == "migrated"

    probed.sh("paddock rollback --to 2 probe")
    assert (probed.sh(f"cat {HOME}/memory"), version(probed)) == ("migrated", 2)
    probed.sh("paddock rollback --keep-data probe")
    assert (probed.sh(f"cat {HOME}/memory"), version(probed)) == ("migrated", 1)
    assert "no earlier release 9" in probed.run("paddock rollback --to 9 probe").stderr


@pytest.mark.thorough
def test_old_releases_go_with_their_programs_and_snapshots(probed):
    try:
        for number in (2, 3):
            deploy(probed, number, "", paddock_keep_releases=1)
        assert [row["release"] for row in history(probed)["releases"]] == [2, 3]
        assert len(history(probed)["aside"]) == 1
        assert probed.sh("cd .local/share/paddock/programs; ls probe-*/ | grep ^probe-.$").split() == [
            "probe-2",
            "probe-3",
        ]
    finally:
        probed.role("nanobot", paddock_keep_releases=3)


def test_state_of_a_newer_format_is_refused_untouched(desk):
    desk.sh("cp .local/state/paddock/format format; echo 99 > .local/state/paddock/format")
    try:
        before = fleet.digest(desk, ".local/state/paddock")
        assert "newer Paddock" in desk.probe(check=False).message
        assert fleet.digest(desk, ".local/state/paddock") == before
    finally:
        desk.sh("mv format .local/state/paddock/format")
