import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from lab.common import ROOT

from tests.support import fleet
from tests.support.background import eventually

FILES = ROOT / "roles/monitoring/files"
HOOK = """
import http.server
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        open("/tmp/alerts", "ab").write(self.rfile.read(int(self.headers["Content-Length"])) + b"\\n")
        self.send_response(204)
        self.end_headers()
http.server.HTTPServer(("127.0.0.2", 7200), Handler).serve_forever()
"""


@pytest.fixture(scope="module", autouse=True)
def frequent_scrapes(desk):
    """Only for these tests, since a scrape takes a second on each host."""
    desk.role("monitoring", interval_seconds=10)
    yield
    desk.role("monitoring")


def query(desk, expression):
    reply = desk.sh(f"curl -fsS --data-urlencode query={shlex.quote(expression)} 127.0.0.1:9090/api/v1/query")
    return {row["metric"].get("instance"): float(row["value"][1]) for row in json.loads(reply)["data"]["result"]}


def test_prometheus_scrapes_real_values_from_every_host(desk):
    fleet.await_serving(desk, "gpu1", "gpu2")
    eventually(lambda: query(desk, "up") == {"desk": 1, "gpu1": 1, "gpu2": 1})
    requests = 'paddock_requests_total{service="nanobot",capability="chat"}'

    def written():
        return sum(query(desk, 'paddock_tokens_total{kind="written"}').values())

    before = sum(
        float(n)
        for n in re.findall(r"^paddock_requests_total.*nanobot.*chat.* (\d+)", desk.sh("paddock metrics"), re.M)
    )
    tokens = written()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: fleet.complete(desk, 50), range(4)))
    refused = desk.sh("nanobot-ctl exec -- curl -s -o /dev/null -w %{http_code} http://unlisted.test/")
    assert refused == "403"
    eventually(lambda: query(desk, requests) == {"desk": before + 4})
    eventually(lambda: written() >= tokens + 190)
    eventually(lambda: max(query(desk, "paddock_queue_seconds").values()) > 0)
    eventually(lambda: query(desk, 'paddock_egress_refused{service="nanobot"}')["desk"] >= 1)
    assert query(desk, 'paddock_service_memory_bytes{service="local-llm-ggml"}')["gpu1"] > 100 * 2**20
    assert query(desk, "sum by (instance) (paddock_pool_server_up)") == {"desk": 2, "gpu1": 2, "gpu2": 2}


def test_promtool_accepts_the_metrics_and_tests_the_rules(desk, gpus):
    desk.play(playbook={"tasks": [{"paddock.stack.relayed_apt": {"name": "promtool", "install_recommends": False}}]})
    for machine in (desk, gpus["gpu1"]):
        desk.write("metrics.txt", machine.sh("paddock metrics") + "\n")
        desk.sh("promtool check metrics < metrics.txt")
    cases = Path(__file__).with_name("alerts.yml").read_text()
    assert set(re.findall(r"alert: (\w+)", (FILES / "rules.yml").read_text())) == set(
        re.findall(r"name: (Pa\w+)", cases)
    )
    desk.write("alerts.yml", cases)
    desk.sh("monitoring-ctl exec -- cat /etc/prometheus/paddock.yml > paddock.yml")
    assert "SUCCESS" in desk.sh("promtool test rules alerts.yml")


def test_prometheus_understands_each_query_of_the_dashboard(desk):
    """These hosts have no graphics card."""
    panels = json.loads((FILES / "dashboard.json").read_text())["panels"]
    assert [panel["title"] for panel in panels if not query(desk, panel["targets"][0]["expr"])] == ["GPU memory"]


@pytest.fixture
def gpu(gpus):
    """A server whose watchdog has little patience."""
    gpus["gpu2"].role("local_llm", paddock_watchdog_seconds=9)
    yield gpus["gpu2"]
    gpus["gpu2"].role("local_llm", paddock_watchdog_seconds=90)


def test_a_frozen_server_is_restarted_and_an_alert_reaches_the_webhook(desk, gpu):
    hung = 'paddock_service_restarts_total{cause="hung"} > 0'
    variables = {
        "monitoring_interval_seconds": 10,
        "monitoring_secrets": {"WEBHOOK_URL": "http://127.0.0.2:7200/hook"},
        "monitoring_network": "allowlist",
        "monitoring_allowed_domains": ["127.0.0.2"],
        "monitoring_rules": [{"alert": "Hung", "expr": hung}],
    }
    with desk.foreign_server(7200, "python3", "-c", HOOK):
        desk.deploy(variables, roles=["monitoring"])
        before = gpu.show("local-llm-ggml", "MainPID")
        gpu.sh("systemctl --user kill -s STOP local-llm-ggml")
        eventually(lambda: gpu.show("local-llm-ggml", "MainPID") not in (before, "0"), 120)
        fleet.await_serving(desk, "gpu1", "gpu2")
        assert "Restarting local-llm-ggml, which is running but hung" in gpu.as_root("journalctl -n 2000")
        eventually(lambda: "Alert: Hung" in desk.root.run("cat /tmp/alerts").stdout, 90)
        assert query(desk, hung) == {"gpu2": 1}


def test_the_watchdog_leaves_a_paused_server_alone(gpu):
    gpu.sh("paddock pause local_llm")
    for _ in range(3):
        gpu.sh("systemctl --user start paddock-upkeep.service")
    assert gpu.show("local-llm-ggml", "ActiveState") == "inactive"
    gpu.sh("paddock resume")
