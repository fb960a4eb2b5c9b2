"""No caller's load takes a service away from another, and what cannot be served is refused cleanly."""

import contextlib
import json
import shlex
import subprocess

import pytest
from lab.common import ROOT

from tests.support.background import eventually
from tests.support.machine import ON_BOTH

CLIENT = shlex.quote((ROOT / "tests/support/load_client.py").read_text())
BODY = json.dumps({"prompt": "Once upon", "max_tokens": 1})
WORK = {"start": "POST /v1/completions", "body": BODY}
ASK = f"curl -fsS -m 60 -d {shlex.quote(BODY)} 127.0.0.1:50080/v1/completions"
HEALTH = "curl -fsS -m 20 127.0.0.1:50080/health"
_SHOW = """import socket, sys
with socket.socket(socket.AF_UNIX) as stats:
    stats.connect(sys.argv[1])
    stats.send(b"show stat\\n")
    print(stats.makefile().read())
"""
STATS = f"python3 -IS -c {shlex.quote(_SHOW)} $XDG_RUNTIME_DIR/paddock/grants/stats.sock"
# Only its growth tells: it includes any old workers, which finish their connections after a reload.
SWITCHBOARD_MEMORY = 'paddock_service_memory_bytes{service="paddock-switchboard"}'
QUEUED = f"{STATS} | grep ^share.nanobot.chat,BACKEND | cut -d, -f3"


@contextlib.contextmanager
def load(machine, caller, port=50080, **arguments):
    """Yields, once all is sent, a mapping that afterwards has the count of each outcome."""
    inside = f".local/bin/{caller}-ctl exec -- " if caller else ""
    command = f"{inside}/usr/bin/python3 -c {CLIENT} {shlex.quote(json.dumps({'port': port, **arguments}))}"
    outcomes = {}
    with subprocess.Popen(machine.ssh("ai", command), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        assert client.stdout.readline() == b"sent\n"
        yield outcomes
        outcomes |= json.loads(client.communicate()[0])


def metric(machine, name):
    return float(machine.sh(f"paddock metrics | grep -F '{name} '").split()[-1])


@ON_BOTH
def test_an_assistant_that_floods_the_chat_server_holds_up_no_other(machine):
    before, at_rest = machine.pids(), metric(machine, SWITCHBOARD_MEMORY)
    with load(machine, "nanobot", idle=2000, count=500) as health:
        pass
    assert health == {"200": 500}
    with load(machine, "nanobot", idle=2000, count=500, **WORK) as outcomes:
        machine.sh("systemctl --user kill -s STOP local-llm-ggml")  # So that the queue is sure to be long.
        try:
            eventually(lambda: int(machine.sh(QUEUED)) > 100)
            other = subprocess.Popen(
                machine.ssh("ai", f".local/bin/hermes-ctl exec -- {ASK}; {QUEUED}"), stdout=subprocess.PIPE
            )
            eventually(lambda: machine.sh(f"{STATS} | grep ^share.hermes.chat,BACKEND | cut -d, -f5") == "1")
        finally:
            machine.sh("systemctl --user kill -s CONT local-llm-ggml")
        answer = other.communicate()[0].decode()
        assert "choices" in answer
        assert int(answer.rpartition("}")[2]) > 50
        machine.sh(f"{HEALTH}; nanobot-ctl exec -- {HEALTH}; paddock status")
        assert metric(machine, SWITCHBOARD_MEMORY) - at_rest < 60 * 2**20
    assert (outcomes.keys(), sum(outcomes.values())) == ({"200", "429+"}, 500)
    assert outcomes["200"] >= 256
    assert machine.pids() == before


def test_200_requests_at_once_to_the_chat_port_are_all_served(machine):
    with load(machine, "", count=200, **WORK) as work, load(machine, "", count=1000) as health:
        pass
    assert (work, health) == ({"200": 200}, {"200": 1000})


def test_idle_connections_past_one_ports_share_block_no_other_port_and_no_assistant(machine):
    with load(machine, "", 50082, idle=4500):
        machine.sh(f"{ASK}; librefang-ctl exec -- curl -fsS -m 20 127.0.0.1:50082/health")


@ON_BOTH
@pytest.mark.parametrize(("caller", "idle"), [("", 5000), ("nanobot", 3200)], ids=["port", "assistant"])
def test_past_a_callers_connections_work_is_told_to_come_back_and_health_gets_through(machine, caller, idle):
    at_rest = metric(machine, SWITCHBOARD_MEMORY)
    with load(machine, caller, idle=idle, count=20, **WORK) as work:
        assert metric(machine, SWITCHBOARD_MEMORY) - at_rest < 100 * 2**20
    with load(machine, caller, idle=idle, count=20) as health:
        machine.sh("paddock status")
    # One gets in if another connection of the caller's has just ended.
    assert (work.keys() - {"200"}, health) == ({"429+"}, {"200": 20})
    machine.sh(f"{caller}-ctl exec -- {ASK}" if caller else ASK)


def test_a_service_whose_own_port_is_full_is_healthy_until_it_hangs(probed):
    probed.probe()
    with load(probed, "", 7001, idle=600):
        assert probed.status("http://127.0.0.1:7001/") == 0
        probed.sh("paddock status; systemctl --user kill -s STOP probe")
        try:
            assert "no answer" in probed.run("probe-ctl status").stdout
        finally:
            probed.sh("systemctl --user kill -s CONT probe")


@pytest.fixture
def listening(machine):
    """The probe, which may reach a server of the test's that accepts connections and says nothing."""
    silent = "import socket, time; s = socket.create_server(('127.0.0.2', 7300), backlog=1000); time.sleep(600)"
    machine.probe(network="allowlist", allowed_domains=["127.0.0.2"])
    with machine.foreign_server(7300, "python3", "-c", silent):
        yield machine
    machine.sh("paddock purge --yes probe")


def test_an_assistant_that_floods_the_egress_proxy_holds_up_no_other(listening):
    to = "127.0.0.2:7300"
    port = int(listening.sh("probe-ctl exec -- printenv http_proxy").rpartition(":")[2])
    with load(listening, "probe", port, idle=2000, count=500, start=f"CONNECT {to}", host=to) as outcomes:
        assert listening.sh("nanobot-ctl exec -- curl -s -m 20 -o /dev/null -w %{http_code} http://a.test/") == "403"
        listening.sh("paddock status")
    assert outcomes == {"200": 256, "429+": 244}
    with load(listening, "probe", port, idle=3200, count=20, start=f"CONNECT {to}", host=to) as outcomes:
        pass
    assert outcomes == {"429+": 20}


def test_a_server_that_is_down_is_answered_for_with_a_time_to_come_back(machine):
    machine.sh("local-rerank-ctl stop")
    try:
        with load(machine, "", 50086, count=3, start="POST /v1/rerank", body="{}") as outcomes:
            pass
    finally:
        machine.sh("local-rerank-ctl start")
    assert outcomes == {"503+": 3}
