"""What Paddock relies on in a user manager, as scenarios that hold for the real one and for the stand-in.

Each takes a `Units`. Run as a script on a host, this puts them all to the real manager, through the installed code.
"""

import contextlib
import sys
import time
from pathlib import Path

SLEEPING = "[Service]\nType=exec\nExecStart=/bin/sleep 600\n"
FILES = {
    "plain.service": SLEEPING,
    "edited.service": SLEEPING,
    "deleted.service": SLEEPING,
    "exec-1.service": SLEEPING,
    "exec-2.service": SLEEPING,
    "refused.service": f"{SLEEPING}ExecStartPre=/bin/false\n",
    "retried.service": f"{SLEEPING}ExecStartPre=/bin/false\nRestart=always\nRestartSec=600\n",
    "crashing.service": "[Service]\nType=exec\nExecStart=/bin/sh -c 'echo a reason; sleep 0.2; exit 1'\n"
    "SyslogIdentifier=contract-crashing\nRestart=always\nRestartSec=600\n",
    "served.service": "[Unit]\nWants=contract-port.socket\nWants=contract-refused.service\n" + SLEEPING,
    "port.socket": "[Unit]\nStopWhenUnneeded=yes\nBefore=contract-served.service\n"
    "[Socket]\nListenStream=%t/contract.sock\nRemoveOnStop=yes\n",
    "port.service": SLEEPING,
}


class Units:
    """The scenarios' units, under a manager whose refusals are of the type `error`."""

    def __init__(self, manager, error):
        self.manager, self.error = manager, error

    def file(self, name):
        return self.manager.layout.units / f"contract-{name}"

    def state(self, name):
        return self.manager.state(f"contract-{name}")

    def accepts(self, verb, name, *options):
        try:
            self.manager.call(verb, *options, "--", f"contract-{name}")
        except self.error:
            return False
        return True

    @contextlib.contextmanager
    def installed(self):
        self.manager.layout.units.mkdir(parents=True, exist_ok=True)
        try:
            for name, text in FILES.items():
                self.file(name).write_text(text)
            self.manager.call("daemon-reload")
            yield self
        finally:
            self.manager.stop(f"contract-{name}" for name in FILES)
            for name in FILES:
                self.file(name).unlink(missing_ok=True)
            self.manager.call("daemon-reload")


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def a_unit_with_no_file_is_inactive_and_cannot_be_started_or_stopped(units):
    state = units.state("missing.service")
    assert (state.get("LoadState"), state.get("ActiveState")) == ("not-found", "inactive")
    assert not units.accepts("start", "missing.service")
    assert not units.accepts("stop", "missing.service")
    units.manager.stop(["contract-missing.service", "contract-missing-*.service"])


def a_start_keeps_the_process_and_a_restart_replaces_it(units):
    assert units.accepts("try-restart", "plain.service")
    assert not units.state("plain.service").wanted
    assert units.accepts("restart", "plain.service")
    first = units.state("plain.service")
    assert (first.active, first.number("MainPID") > 0, first.number("ActiveEnterTimestampMonotonic") > 0) == (True,) * 3
    assert units.accepts("start", "plain.service")
    assert units.state("plain.service").get("MainPID") == first.get("MainPID")
    for verb in ("restart", "try-restart"):
        before = units.state("plain.service").get("MainPID")
        assert units.accepts(verb, "plain.service")
        assert units.state("plain.service").get("MainPID") not in (before, "0")
    units.manager.stop(["contract-plain.service"])
    assert (units.state("plain.service").wanted, units.state("plain.service").get("MainPID")) == (False, "0")


def a_failed_step_before_the_start_fails_it_until_a_stop(units):
    assert units.accepts("start", "refused.service", "--no-block")
    assert soon(lambda: units.state("refused.service").get("ActiveState") == "failed")
    assert not units.accepts("restart", "refused.service")
    units.manager.stop(["contract-refused.service"])
    assert units.state("refused.service").get("ActiveState") == "inactive"


def a_unit_that_waits_to_be_restarted_is_wanted_and_not_active(units):
    assert not units.accepts("restart", "retried.service")
    state = units.state("retried.service")
    assert (state.wanted, state.active) == (True, False)
    units.manager.stop(["contract-retried.service"])
    assert units.state("retried.service").get("ActiveState") == "inactive"


def a_program_that_ends_has_started_and_leaves_its_last_lines(units):
    began = time.time()
    assert units.accepts("restart", "crashing.service")
    assert soon(lambda: units.state("crashing.service").get("ActiveState") == "activating")
    assert soon(lambda: "a reason" in units.manager.last_lines("contract-crashing", began))
    assert "a reason" not in units.manager.last_lines("contract-crashing", time.time())


def what_a_unit_wants_starts_with_it_or_fails_alone_and_a_socket_goes_with_it(units):
    for verb in ("start", "restart"):
        assert units.accepts(verb, "served.service")
        assert (units.state("served.service").active, units.state("port.socket").active) == (True, True)
    assert units.accepts("stop", "port.socket")
    assert units.accepts("start", "served.service")
    assert soon(lambda: units.state("port.socket").active)
    assert units.accepts("stop", "served.service")
    assert soon(lambda: not units.state("port.socket").wanted)


def a_pattern_stops_the_units_that_it_matches(units):
    names = ("exec-1.service", "exec-2.service", "plain.service")
    units.manager.call("start", *(f"contract-{name}" for name in names))
    units.manager.stop(["contract-exec-*.service"])
    assert [state.active for state in units.manager.states(f"contract-{n}" for n in names).values()] == [0, 0, 1]


def a_change_to_a_file_counts_from_the_next_reload_and_stops_nothing(units):
    units.manager.call("start", "contract-edited.service", "contract-deleted.service")
    assert units.state("edited.service").get("NeedDaemonReload") == "no"
    units.file("edited.service").write_text(FILES["refused.service"])
    units.file("deleted.service").unlink()
    assert units.state("edited.service").get("NeedDaemonReload") == "yes"
    assert units.accepts("restart", "edited.service")
    units.manager.call("daemon-reload")
    assert (units.state("edited.service").active, units.state("deleted.service").active) == (True, True)
    assert not units.accepts("restart", "edited.service")
    units.manager.stop(["contract-deleted.service"])
    assert not units.state("deleted.service").wanted


SCENARIOS = (
    a_unit_with_no_file_is_inactive_and_cannot_be_started_or_stopped,
    a_start_keeps_the_process_and_a_restart_replaces_it,
    a_failed_step_before_the_start_fails_it_until_a_stop,
    a_unit_that_waits_to_be_restarted_is_wanted_and_not_active,
    a_program_that_ends_has_started_and_leaves_its_last_lines,
    what_a_unit_wants_starts_with_it_or_fails_alone_and_a_socket_goes_with_it,
    a_pattern_stops_the_units_that_it_matches,
    a_change_to_a_file_counts_from_the_next_reload_and_stops_nothing,
)

if __name__ == "__main__":
    sys.path.insert(0, str(Path.home().joinpath(".local/share/paddock/code/current").resolve()))
    from paddock.errors import PaddockError
    from paddock.layout import Layout
    from paddock.system.systemd import Manager

    with Units(Manager(Layout.of()), PaddockError).installed() as real:
        for scenario in SCENARIOS:
            scenario(real)
            print(scenario.__name__, flush=True)
