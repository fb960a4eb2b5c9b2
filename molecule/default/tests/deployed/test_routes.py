"""The real servers' routes: at the one port, at their own, and from inside a sandbox."""

import json
import shlex

import pytest
from lab.common import ROOT

from tests.support import official_clients
from tests.support.machine import INFERENCE, ON_BOTH, ON_DEBIAN_13

ONE_PORT = 11400


@pytest.fixture(scope="module")
def one_port(machine):
    with machine.tunnel(ONE_PORT) as url:
        yield url


def curl(machine, port, path, *options):
    """Return the status, the headers and the body."""
    said = machine.sh(f"curl -sS -i --path-as-is {shlex.join(options)} {shlex.quote(f'127.0.0.1:{port}{path}')}")
    head, _, body = said.replace("\r", "").partition("\n\n")
    start, *lines = head.splitlines()
    return int(start.split()[1]), dict(line.lower().partition(": ")[::2] for line in lines), body


@pytest.mark.parametrize("check", official_clients.CHECKS, ids=lambda check: check.__name__)
def test_the_official_clients_at_the_one_port(one_port, check):
    check(lambda _usual: one_port)


@ON_DEBIAN_13
def test_the_official_clients_inside_a_sandbox(machine):
    """They are those of NanoBot's environment, which is for the Python that Debian 13 has."""
    program = json.loads(machine.sh("cat .local/state/paddock/services/nanobot/artefacts.json"))["executable"]
    prefix = shlex.quote(program.removesuffix("/bin/nanobot"))
    grants = " ".join(f"--grant {name}" for name in ("chat", "embedding", "rerank", "transcription", "speech"))
    script = shlex.quote((ROOT / "tests/support/official_clients.py").read_text())
    python = "--mount clients --env PYTHONPATH=$PWD/clients -- /usr/bin/python3"
    try:
        machine.sh(f"cp -al {prefix}/lib/python*/site-packages clients")
        passed = machine.sh(f"paddock sandbox --name clients {grants} {python} -c {script}")
    finally:
        machine.sh("rm -rf clients .local/sandbox/sandbox-clients")
    assert passed.split() == [check.__name__ for check in official_clients.CHECKS]


def test_what_the_servers_get_wrong_is_mended_at_their_own_ports_too(machine):
    for check, port in ((official_clients.responses, 50080), (official_clients.embeddings, 50082)):
        with machine.tunnel(port) as url:
            check(lambda _usual, url=url: url)


def test_the_one_port_has_the_local_models_and_refuses_others_by_name(machine):
    listed = json.loads(curl(machine, ONE_PORT, "/v1/models")[2])["data"]
    assert [m["id"] for m in listed] == ["local-chat", "local-embedding", "local-rerank", "local-speech", "whisper-1"]
    for model, status, cure in (("cloud/large", 404, "Choose from: local-chat"), ("local-rerank", 400, "not served")):
        answer = curl(machine, ONE_PORT, "/v1/completions", "-d", json.dumps({"model": model, "prompt": "a"}))
        assert (answer[0], cure in json.loads(answer[2])["error"]["message"]) == (status, True)
    assert f"{ONE_PORT}  127.0.0.1  paddock-models" in machine.sh("paddock ports")


@ON_BOTH
def test_a_browser_may_call_every_port_from_loopback_and_from_nowhere_else(machine):
    asking = ("-X", "OPTIONS", "-H", "Access-Control-Request-Headers: authorization, x-own")
    for port in (ONE_PORT, *INFERENCE.values()):
        status, headers, _ = curl(machine, port, "/v1/models", *asking, "-H", "Origin: http://localhost:3000")
        assert (status, headers["access-control-allow-origin"]) == (204, "http://localhost:3000")
        assert headers["access-control-allow-headers"] == "authorization, x-own"
        status, headers, _ = curl(machine, port, "/v1/models", "-H", "Origin: http://127.0.0.1:3000")
        assert (status, headers["access-control-allow-origin"]) == (200, "http://127.0.0.1:3000")
        status, headers, _ = curl(machine, port, "/v1/models", *asking, "-H", "Origin: https://example.org")
        assert (status, "access-control-allow-origin" in headers) == (403, False)
