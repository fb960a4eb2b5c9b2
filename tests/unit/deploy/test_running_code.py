"""An edit to Paddock's code restarts only what runs it, and a running sandbox keeps the copy that it has mounted."""

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.install import own_code
from plugins.module_utils.model.runnable import EGRESS, SWITCHBOARD
from plugins.module_utils.render import bwrap_args
from plugins.module_utils.state import deletion
from tests.support.stand_in_host import standalone

REAL_CODE = own_code.sources()
EVERYTHING = ["db", "old", EGRESS, SWITCHBOARD, "speech", "web"]
RESTARTS = {
    "cli/doctor.py deploy/planning.py jobs/prestart.py audit/probe.py adapters/alerts.py": [],
    "adapters/speech_server.py": ["speech"],  # It is imported inside a function.
    "adapters/postgresql.py": ["db"],  # It runs as set-up.
    "render/squid.py": [EGRESS],  # A process that the adapter starts imports it.
    "adapters/signal/message_filter.py": ["old"],  # The description has its old name.
    "sandbox/merge.py": EVERYTHING,
    "sandbox/launcher.py": EVERYTHING,
    "../run.py": EVERYTHING,
}


def copies(host):
    return {path for path in host.layout.code.parent.iterdir() if not path.is_symlink()}


def test_an_edit_restarts_only_what_runs_the_file(host):
    host.code = dict(REAL_CODE)
    host.deploy(
        standalone(network="internet"),
        standalone("speech", 7012, adapters=[["speech"]]),
        standalone("db", 7013, setup=[["adapters.postgresql"]]),
        standalone("old", 7014, adapters=[["signal.gate"]]),
    )
    for edited, expected in RESTARTS.items():
        before = host.pids()
        for file in edited.split():
            host.code[f"paddock/{file}".removeprefix("paddock/../")] += "# A remark.\n"
        assert host.deploy()["steps"][0] == "install Paddock's own code"
        assert (edited, host.restarted(before)) == (edited, expected)
        assert not host.deploy()["changed"]


def test_a_change_to_the_bwrap_profile_restarts_everything(stack, monkeypatch):
    before, base = stack.pids(), bwrap_args.base
    monkeypatch.setattr(bwrap_args, "base", lambda *arguments: [*base(*arguments), "--tmpfs", "/more"])
    stack.deploy()
    assert stack.restarted(before) == sorted(before)


def test_a_copy_stays_until_no_running_service_has_it(stack):
    (first,) = copies(stack)
    stack.code["paddock/new.py"] = "2"
    stack.deploy(standalone(env={"A": "2"}))
    second = stack.process("web").code
    stack.code["paddock/new.py"] = "3"
    stack.deploy()
    assert (stack.process("bot").code, copies(stack)) == (first, {first, second, stack.layout.code.resolve()})
    stack.systemd.systemctl(["stop", "web.service"])
    stack.deploy()
    assert copies(stack) == {first, stack.layout.code.resolve()}
    stack.boot()
    assert not stack.deploy()["changed"]
    assert copies(stack) == {stack.layout.code.resolve()}


def test_after_an_upgrade_that_was_undone_the_old_copy_runs_and_the_new_one_is_cleared_later(stack):
    (old,) = copies(stack)
    stack.code["paddock/sandbox/init.py"] = "# Edited.\n"
    with pytest.raises(PaddockError, match="back as it was"):
        stack.deploy(standalone(env={"CRASH": "1"}))
    assert ({stack.process(name).code for name in stack.pids()}, len(copies(stack))) == ({old}, 2)
    stack.code["paddock/sandbox/init.py"] = ""
    assert not stack.deploy()["changed"]
    assert copies(stack) == {old}


def test_a_service_whose_copy_is_gone_restarts(stack):
    before, old = stack.pids(), copies(stack)
    stack.code["paddock/new.py"] = ""
    stack.deploy()
    deletion.delete(old)
    stack.deploy()
    assert stack.restarted(before) == sorted(before)
