"""Ports and the switchboard."""

import json
import shlex

import pytest
from lab.demo import closing_check

from tests.support.background import eventually
from tests.support.machine import INFERENCE, ON_DEBIAN_13

PLANNED = {f"127.0.0.1:{port}" for port in (*INFERENCE.values(), 11400, 8790, 8900, 8765, 8642, 9119, 4545)}
PASSING_CONNECTION = """
import socket, sys
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(server.getsockname(), source_address=("127.0.0.1", int(sys.argv[1]))).close()
server.accept()[0].close()
"""


def test_exactly_the_planned_ports_listen_on_loopback(machine):
    assert machine.listeners() == PLANNED
    assert machine.as_root("ss -Hltn sport = 50099").split()[3].startswith("127.89.")
    (for_name_lookups,) = machine.sh("ss -Hlunp").splitlines()
    assert '"squid"' in for_name_lookups


def test_each_port_gives_its_own_programs_answer(machine):
    assert json.loads(machine.sh("curl -fsS 127.0.0.1:50080/v1/models"))["data"][0]["owned_by"] == "llamacpp"
    assert json.loads(machine.sh("curl -fsS 127.0.0.1:8790/health"))["process"] == "alive"
    assert json.loads(machine.sh("curl -fsS 127.0.0.1:8900/health")) == {"status": "ok"}
    assert "nanobot" in machine.sh("curl -fsS 127.0.0.1:8765/").lower()


def test_adding_a_service_breaks_no_chat_stream(probed):
    """The server is frozen in mid-stream, so that the stream is sure to span the whole deployment."""
    request = json.dumps({"prompt": "1, 2, 3,", "stream": True, "max_tokens": 80, "ignore_eos": True})
    probed.write("agent-shared/request.json", request)
    curl = "curl -sSN --json @agent-shared/request.json 127.0.0.1:50080/v1/completions"
    before, revision = probed.pids(), probed.sh("tail -1 .local/state/paddock/switchboard/haproxy.cfg")
    probed.sh(
        f"nanobot-ctl exec -- {curl} > stream 2>&1 < /dev/null &"
        " timeout 60 sh -c 'until grep -q data: stream; do sleep 0.02; done';"
        " systemctl --user kill --signal=STOP local-llm-ggml"
    )
    try:
        probed.probe()
        assert "[DONE]" not in probed.sh("cat stream")
    finally:
        probed.sh("systemctl --user kill --signal=CONT local-llm-ggml")
    eventually(lambda: "data: [DONE]" in probed.sh("cat stream"), 120)
    assert probed.sh("tail -1 .local/state/paddock/switchboard/haproxy.cfg") != revision
    assert probed.pids() == before
    assert probed.inside("curl -fsS 127.0.0.1:50080/health").returncode == 0


@ON_DEBIAN_13
def test_the_assistant_outlives_a_killed_switchboard(machine):
    before = machine.pids()
    machine.sh("systemctl --user kill --signal=KILL paddock-switchboard")
    eventually(lambda: machine.status("127.0.0.1:50080/health") == 200)
    assert "Paris" in closing_check(machine.lab, machine.user, "hermes")
    after = machine.pids()
    assert [unit for unit in before if before[unit] != after[unit]] == ["paddock-switchboard"]


def test_a_port_stays_open_through_restarts_and_closes_with_a_plain_stop(probed):
    probed.probe()
    opened = probed.show("probe-port-7001.socket", "InvocationID")
    for _ in range(10):
        probed.sh("probe-ctl restart")
    probed.sh("systemctl --user kill --signal=KILL probe")
    eventually(lambda: probed.status("127.0.0.1:7001") == 200)
    assert probed.show("probe-port-7001.socket", "InvocationID") == opened
    probed.sh("systemctl --user stop probe")
    eventually(lambda: probed.listeners() == PLANNED)


def test_a_moved_port_closes_the_old_one(probed):
    probed.probe()
    probed.probe(port="7003")
    assert probed.listeners() == PLANNED | {"127.0.0.1:7003"}


@pytest.mark.thorough
def test_a_port_that_a_closed_connection_still_holds_is_waited_for(probed):
    def lend(port):
        probed.sh(f"python3 -c {shlex.quote(PASSING_CONNECTION)} {port}")
        assert "TIME-WAIT" in probed.sh(f"ss -Htna sport = {port}")

    lend(7014)
    probed.probe(port=7014)
    assert probed.status("127.0.0.1:7014") == 200
    lend(7015)
    try:
        probed.deploy({"local_rerank_port": 7015})
        assert probed.status("127.0.0.1:7015/health") == 200
    finally:
        probed.deploy()


def test_the_host_network_is_opened_only_on_request(probed):
    with probed.foreign_server(7002):
        probed.probe(network="host")
        assert probed.inside("curl -fsS 127.0.0.1:7002/").returncode == 0
        probed.probe(network="none")
        assert probed.inside("curl -fsS 127.0.0.1:7002/").returncode == 7
