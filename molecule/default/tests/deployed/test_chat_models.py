"""The real assistants behind a real Ollama, a mock of a cloud, and the real local server."""

import json
import shlex

import pytest
from lab.common import ROOT

from tests.support.background import eventually

QUESTION = "What is the capital of France?"
KEY = "sk-0nly-the-switchboard"
CLOUD_LOG = "/tmp/mock-cloud.jsonl"
# Ollama refuses tools unless the template mentions them. The small model does better without seeing them.
MODELFILE = '''FROM /srv/small-models/chat.gguf
TEMPLATE """{{ if .Tools }}{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER top_k 1
PARAMETER num_predict 24
PARAMETER num_thread 1
'''
WIDE = {"context": 65536}
APIS = {
    "down": {"url": "http://127.0.0.1:7310/v1", "key": KEY, "models": {"first": WIDE}},
    "ollama": {"url": "http://localhost:11434", "models": {"small:latest": WIDE}},
    "messages": {"url": "http://127.0.0.1:11434/v1", "models": {"small:latest": WIDE | {"dialect": "anthropic"}}},
    "cloud": {
        "url": "http://127.0.0.2:7311/v1",
        "key": KEY,
        "models": {"large": WIDE | {"price": {"input": 1000, "output": 10000}}},
    },
}


@pytest.fixture(scope="module")
def cloudy(machine):
    mock = (ROOT / "tests/support/mock_cloud.py").read_text()
    machine.as_root(f": > {CLOUD_LOG}; chmod 666 {CLOUD_LOG}")
    with machine.foreign_server(7311, "python3", "-c", mock, "127.0.0.2", "7311", CLOUD_LOG):
        yield machine
    machine.as_root(f"rm {CLOUD_LOG}")


def seen_by_the_cloud(machine):
    return [json.loads(line) for line in machine.sh(f"cat {CLOUD_LOG}").splitlines()]


def usage(machine, assistant):
    return {row["model"]: row for row in json.loads(machine.sh(f"paddock usage --json {assistant}"))["usage"]}


def post(machine, port, path="/v1/chat/completions", **request):
    body = json.dumps({"messages": [{"role": "user", "content": QUESTION}], "max_tokens": 8} | request)
    return machine.sh(f"probe-ctl exec -- curl -sS -d {shlex.quote(body)} 127.0.0.1:{port}{path}")


@pytest.fixture
def with_ollama(cloudy):
    cloudy.deploy(roles=["ollama"])
    try:
        cloudy.write(".local/sandbox/ollama/Modelfile", MODELFILE)
        cloudy.sh("ollama-ctl exec create small -f Modelfile 2>&1")
        yield cloudy
    finally:
        cloudy.sh("paddock purge --yes ollama")
        cloudy.deploy()


def test_with_no_local_server_assistants_fall_back_to_ollama_and_a_budget_stops_a_loop(with_ollama):
    machine = with_ollama
    plan = machine.deploy(
        {
            "local_llm_state": "absent",
            "paddock_apis": APIS,
            "hermes_chat_models": ["down/first", "ollama/small:latest"],
            "librefang_chat_models": ["messages/small:latest"],
            "nanobot_chat_models": ["cloud/large"],
            "nanobot_budget": {"cost": 1},
            **{f"{assistant}_budget": {"tokens": 500} for assistant in ("hermes", "librefang")},
        }
    )
    assert plan.returned["prompts_leaving"] == ["Prompts of nanobot leave this machine for 127.0.0.2 (cloud/large)."]
    assert "127.0.0.1:50080" not in machine.listeners()
    for assistant, model in (("hermes", "ollama/small:latest"), ("librefang", "messages/small:latest")):
        assert "Paris" in machine.sh(f"paddock ask {assistant} {shlex.quote(QUESTION)}")
        assert eventually(lambda a=assistant, m=model: usage(machine, a).get(m))["input"] > 500
        assert machine.run(f"paddock ask {assistant} Again?").rc == 1
        assert f"{model} (the budget is used up)" in machine.sh(f"paddock activity {assistant}")
    said = machine.run("paddock ask hermes Again?")
    assert "budget of 500 tokens is used up" in said.stdout + said.stderr
    assert "down/first (HTTP 502)" in machine.sh("paddock activity hermes")
    assert seen_by_the_cloud(machine) == []

    # The mock has it call a tool for ever. Each turn costs 0.2.
    said = machine.run("paddock ask nanobot LOOP")
    assert "budget of a cost of 1 is used up" in said.stdout + said.stderr
    assert [request["key"] for request in seen_by_the_cloud(machine)] == [f"Bearer {KEY}"] * 5
    assert usage(machine, "nanobot")["cloud/large"]["cost"] == pytest.approx(1)
    assert KEY not in machine.sh(
        "nanobot-ctl exec -- sh -c 'env; cat .nanobot/config.json; grep -rs sk- /etc/paddock || true'"
    )
    assert "cloud" not in machine.sh("curl -fsS 127.0.0.1:11400/v1/models")


def test_an_assistant_that_lists_only_a_local_model_never_reaches_the_cloud(cloudy, probed):
    before = seen_by_the_cloud(cloudy)
    probed.probe(paddock_apis=APIS, chat_models=["local-chat"])
    assert "Paris" in post(probed, 50202, model="cloud/large")
    forged = "-H 'X-Paddock-Caller: nanobot.chat-models' -H 'X-Paddock-Target: api.nanobot.cloud.models'"
    assert '"local-chat"' in probed.sh(f"probe-ctl exec -- curl -sS {forged} 127.0.0.1:50202/v1/models")
    probed.sh("local-llm-ggml-ctl stop")
    try:
        assert "local-llm-ggml is not answering" in post(probed, 50202, model="cloud/large")
    finally:
        probed.sh("local-llm-ggml-ctl start")
    assert seen_by_the_cloud(cloudy) == before


def test_usage_has_the_servers_own_counts_and_past_its_budget_an_assistant_falls_to_the_next_model(cloudy, probed):
    def counters():
        lines = probed.sh("curl -fsS 127.0.0.1:50080/metrics").splitlines()
        found = dict(line.split() for line in lines if line.startswith("llamacpp:"))
        return [int(float(found[f"llamacpp:{name}_total"])) for name in ("prompt_tokens", "tokens_predicted")]

    probed.probe(paddock_apis=APIS, chat_models=["cloud/large", "local-chat"], budget={"cost": 0.1})
    assert "from the cloud" in post(probed, 50202)
    eventually(lambda: usage(probed, "probe"))
    before = counters()
    for stream in (False, True):
        assert "local-chat" in post(probed, 50202, stream=stream)
        post(probed, 50080, "/v1/messages", stream=stream)
        post(probed, 50080, "/v1/responses", input=QUESTION, max_output_tokens=8, stream=stream)
        post(probed, 50080, "/v1/completions", prompt=QUESTION, stream=stream)
    eventually(lambda: usage(probed, "probe")["local-chat"]["requests"] == 8)
    row = usage(probed, "probe")["local-chat"]
    # The server counts only what it has had to read.
    assert [row["input"] - row["cached"], row["output"]] == [
        now - then for now, then in zip(counters(), before, strict=True)
    ]
    assert (row["estimated"], row["cost"]) == (0, 0)
    metric = f'paddock_usage_tokens_total{{service="probe",model="local-chat",kind="output"}} {row["output"]}\n'
    assert metric in probed.sh("paddock metrics")
