"""What a run starts, restarts, stops and leaves alone, on a stand-in host."""

from unittest import mock

import pytest

from plugins.module_utils import files
from plugins.module_utils.model.description import Need, Port
from plugins.module_utils.model.egress_control import CONTROL
from plugins.module_utils.model.host import Backup, Host
from plugins.module_utils.model.runnable import EGRESS, ROUTER, SWITCHBOARD
from plugins.module_utils.render.switchboard import REVISION_SOCKET
from plugins.module_utils.state.store import BusyError
from plugins.module_utils.system import local_http
from plugins.module_utils.system.systemd import Manager
from tests.support.services import assistant, server
from tests.support.stand_in_host import standalone

RED = {"COLOUR": "red"}


def everything():
    return server(), assistant(), standalone()


def started(host):
    return [event[6:-8] for event in host.systemd.events if event.startswith("start") and event.endswith(".service")]


def test_services_start_after_those_that_they_need(host):
    host.deploy(assistant(network="internet"), server())
    assert started(host) == [SWITCHBOARD, EGRESS, ROUTER, "llm", "bot"]


def test_a_second_run_changes_nothing_and_restarts_nothing(stack):
    before = stack.contents()
    for check in (True, False):
        result = stack.deploy(*everything(), check=check)
        assert (result["changed"], result["steps"], result["notes"]) == (False, [], [])
    assert (stack.contents(), stack.systemd.events) == (before, [])


@pytest.mark.parametrize("change", [{"env": RED}, {"secrets": RED}, {"extra_args": ["-v"]}, {"profile": "relaxed"}])
def test_only_what_changed_restarts(stack, change):
    before = stack.pids()
    assert stack.deploy(server(**change), assistant(), standalone())["steps"] == ["restart llm"]
    assert stack.restarted(before) == ["llm"]
    assert stack.process("llm").environment.get("COLOUR") == ("red" if RED in change.values() else None)


def test_a_service_used_alone_leaves_the_others_and_their_grants(stack):
    before, config = stack.pids(), stack.layout.switchboard_config.read_text()
    stack.deploy(standalone(env=RED))
    assert (stack.restarted(before), stack.pids().keys()) == (["web"], before.keys())
    assert stack.layout.switchboard_config.read_text() == config


def test_a_service_that_is_not_supplied_keeps_its_program_though_the_users_file_has_changed(host):
    host.deploy(standalone(program=host.program("1")))
    (host.folder / "versions/1").write_text("built again")
    assert host.deploy(server())["steps"] == [f"reload {SWITCHBOARD}", f"start {ROUTER}", "start llm"]
    assert "restart web" in host.deploy(standalone(program=host.program("1")))["steps"]


def test_a_stored_service_follows_its_providers_new_port(stack):
    before = stack.pids()
    result = stack.deploy(server(ports={"api": Port(7080, "llm_port", socket="/tmp/llm.sock")}))
    assert result["steps"] == [f"reload {SWITCHBOARD}", "restart llm", "restart bot"]
    assert stack.restarted(before) == ["bot", "llm"]
    assert stack.stored.runnable("bot").config["model"]["url"] == "http://127.0.0.1:7080/v1"


def test_a_service_that_is_not_listed_is_reported_and_left_running(stack):
    result = stack.deploy(server(), assistant(), complete=True)
    assert (result["changed"], stack.systemd.events) == (False, [])
    assert [note.partition(",")[0] for note in result["notes"]] == ["web is on this host but not in paddock_services"]


def test_drift_is_reported_and_repaired(stack):
    unit, before = stack.layout.units / "web.service", stack.contents(stack.layout.home)
    unit.write_text(unit.read_text().replace("SystemCallFilter=~@keyring\n", ""))
    (stack.layout.commands / "web-ctl").unlink()
    Manager(stack.layout).call("daemon-reload")
    result = stack.deploy(standalone())
    (diff,) = (diff for diff in result["diff"] if diff.get("after_header", "").startswith(str(unit)))
    assert ("~@keyring" in diff["before"], "~@keyring" in diff["after"]) == (False, True)
    assert (result["steps"], stack.contents(stack.layout.home)) == (["restart web"], before)
    assert "~@keyring" in stack.systemd.unit("web.service").text


def test_a_folder_that_was_replaced_is_mounted_again(stack):
    stack.layout.shared.rename(stack.folder / "shared before")
    stack.layout.shared.mkdir()
    assert stack.deploy(*everything())["steps"] == ["restart bot"]


@pytest.mark.parametrize("env", [{}, RED], ids=["with nothing else to do", "beside another change"])
def test_a_service_that_runs_and_does_not_answer_is_restarted(stack, env):
    before = stack.pids()
    stack.process("web").hung = True
    assert "restart web" in stack.deploy(server(env=env), standalone())["steps"]
    assert stack.restarted(before) == (["llm", "web"] if env else ["web"])


@pytest.mark.parametrize("name", [SWITCHBOARD, EGRESS, ROUTER])
@pytest.mark.parametrize("missed", [2, 100])
def test_a_service_of_paddocks_own_outlasts_two_missed_checks_and_is_restarted_if_it_stays_silent(stack, name, missed):
    services = server(), assistant(network="internet")
    stack.deploy(*services)
    process, connect, asked = stack.process(name), local_http.connect, []
    address = stack.layout.port_socket(name, CONTROL if name == EGRESS else "api")
    if name == SWITCHBOARD:
        address = stack.layout.all_grants / REVISION_SOCKET

    def busy_at_first(to, timeout):
        if to == str(address) and len(asked) < missed and stack.process(name) is process:
            asked.append(to)
            raise TimeoutError
        return connect(to, timeout)

    with mock.patch.object(local_http, "connect", busy_at_first):
        steps = stack.deploy(*services)["steps"]
    assert len(asked) >= 2
    assert (steps, stack.process(name) is process) == (([], True) if missed < 3 else ([f"restart {name}"], False))


@pytest.mark.parametrize(("unit", "step"), [("web.service", "start web"), ("web-port-7011.socket", "restart web")])
def test_what_was_stopped_by_hand_is_started_only_by_a_run_that_supplies_it(stack, unit, step):
    Manager(stack.layout).stop([unit])
    assert stack.deploy(server())["steps"] == []
    assert stack.deploy(standalone())["steps"] == [step]
    assert stack.systemd.unit(unit).state == "active"


def test_stopped_means_stopped_and_not_started_at_boot(stack):
    assert stack.deploy(standalone(state="stopped"))["steps"] == ["stop web"]
    assert (stack.process("web"), stack.systemd.unit("web-port-7011.socket").state) == (None, "inactive")
    assert not stack.deploy(standalone(state="stopped"))["changed"]
    stack.boot()
    assert sorted(stack.pids()) == ["bot", "llm", ROUTER, SWITCHBOARD]


def test_a_paused_service_stays_so(stack):
    assert stack.paddock("pause", "llm")[0] == 0
    assert stack.deploy(server())["notes"] == ["llm is paused, and stays so. Run paddock resume."]
    assert stack.process("llm") is None


def test_an_edit_of_the_users_is_noted_and_not_put_into_force(stack):
    files.write(stack.layout.env_file("web"), b"COLOUR=green\n")
    result = stack.deploy(standalone())
    assert result["notes"] == ["Your edits to the settings of web are not in force yet. Run web-ctl restart."]
    assert stack.systemd.events == []
    assert "shadow these inventory values: web_env.COLOUR" in stack.deploy(standalone(env=RED))["notes"][0]
    assert stack.process("web").environment["COLOUR"] == "green"


def test_a_listed_service_is_not_replaced_by_the_copy_that_another_brings_along(stack):
    stack.deploy(server(env=RED))
    stack.deploy(assistant(needs={"chat": Need("llm", implied=True)}), server(implied=True))
    assert stack.process("llm").environment["COLOUR"] == "red"


def test_the_backup_timer_follows_the_schedule(stack):
    for schedule, step, state in (("daily", "start", "active"), ("", "stop", "inactive")):
        settings = Host(backup=Backup("/backups", "a password", schedule=schedule))
        steps = stack.deploy(*everything(), host=settings, complete=True)["steps"]
        assert steps == [f"{step} paddock-backup.timer", f"{step} paddock-backup-check.timer"]
        assert stack.systemd.unit("paddock-backup.timer").state == state


def test_two_runs_exclude_each_other(stack):
    with stack.stored.lock(0):
        with pytest.raises(BusyError, match="Another Paddock run"):
            stack.deploy(standalone(env=RED), lock_timeout=1)
        assert stack.deploy(standalone(env=RED), check=True)["changed"]
    assert stack.deploy(standalone(env=RED), lock_timeout=1)["steps"] == ["restart web"]
