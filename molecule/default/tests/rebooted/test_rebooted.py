"""After a reboot. Only root connects, so nothing here can start the owner's manager."""

import shlex

from tests.support.background import eventually
from tests.support.machine import INFERENCE


def test_everything_answers_with_nobody_logged_in(machine):
    as_owner = "setpriv --reuid=ai --regid=ai --init-groups env -i PATH=/usr/bin"
    paddock = f"{as_owner} {shlex.quote(machine.home)}/.local/bin/paddock"
    health = [f"{port}/health" for port in (*INFERENCE.values(), 8790, 8900, 8642)]
    for url in (*health, "8765/", "9119/api/status", "4545/api/ready"):
        eventually(lambda url=url: machine.status(f"127.0.0.1:{url}") == 200, 120)
    assert "Paris" in machine.as_root(f"{paddock} ask hermes 'What is the capital of France?'")
    assert machine.root.run(f"{paddock} status").rc == 0
    assert machine.as_root("loginctl show-user ai --value -p State") == "lingering"


def test_no_system_wide_proxy_has_started(machine):
    assert not any(machine.root.service(name).is_running for name in ("haproxy", "squid"))
