"""The processes that stay in memory on a host."""

import http.server
import json
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from plugins.module_utils.service import health
from plugins.module_utils.system import local_http
from tests.support.background import eventually, serving

ROOT = Path(__file__).parents[3]
# A stand-in for the MCP server: it echoes one request with its process id, and then counts as idle.
DOZING = """
import os, sys, time
from plugins.module_utils.adapters import tools

def serve(listener):
    print("awake", flush=True)
    with listener.accept()[0] as connection:
        request = connection.recv(100)
        if request == b"fail":
            os._exit(3)
        connection.sendall(b"%d %b" % (os.getpid(), request))
        connection.recv(1)

sys.exit(tools.on_demand(sys.argv[1], serve))
"""
SPEECH = "import sys; from plugins.module_utils.adapters import speech; sys.exit(speech.main(sys.argv[1:]))"
HEALTH = b"GET /health HTTP/1.1\r\n\r\n"


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("sandbox.init", {"os", "collections"}),
        ("sandbox.forwarder", {"os", "collections"}),
        ("adapters.tools", {"typing", "re"}),
        ("adapters.speech", {"typing", "http"}),
        ("adapters.transcription", {"typing", "http"}),
        ("adapters.egress", {"typing", "dataclasses", "hashlib"}),
        ("adapters.signal.message_filter", {"typing", "pathlib"}),
        ("adapters.signal.translator", {"typing", "pathlib", "http"}),
    ],
)
def test_each_loads_little(module, unwanted):
    script = f"import sys; import plugins.module_utils.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=ROOT, text=True).split()
    assert f"plugins.module_utils.{module}" in loaded
    assert not unwanted & set(loaded)


def test_the_bridge_answers_health_checks_asleep_wakes_for_all_else_and_ends_when_its_server_fails():
    def send(request):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(30)
            connection.connect(f"{folder}/s")
            connection.sendall(request)
            return connection.recv(1000)

    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, "-c", DOZING, f"{folder}/s"], cwd=ROOT, stdout=subprocess.PIPE) as bridge,
    ):
        try:
            assert bridge.stdout.readline() == b"awake\n"
            first, echoed = send(HEALTH).split(b" ", 1)
            assert echoed == HEALTH
            head, body = send(HEALTH).split(b"\r\n\r\n")
            assert (head.split()[1], body) == (b"200", b'{"status":"ok"}')
            assert b"Content-Length: %d" % len(body) in head
            second, echoed = send(b"POST /mcp").split(b" ", 1)
            assert (echoed, second != first) == (b"POST /mcp", True)
            send(b"fail")
            assert bridge.wait(30) == 3
        finally:
            bridge.kill()


class Piper(http.server.BaseHTTPRequestHandler):
    """A stand-in, for health checks."""

    def do_GET(self):
        self.send_response_only(self.server.status if self.path == "/info" else 404)
        self.end_headers()


@pytest.fixture
def piper():
    with serving(http.server.HTTPServer(("127.0.0.1", 0), Piper)) as engine, tempfile.TemporaryDirectory() as folder:
        engine.status, engine.place, engine.arguments = 200, f"{folder}/s", ["piper", str(engine.server_port), "batch"]
        yield engine


def test_an_audio_adapter_serves_the_caller_that_it_was_started_for_and_ends(piper):
    command = [sys.executable, "-c", f"import os; os.dup2(0, 3); {SPEECH}", "-", *piper.arguments]
    with socket.create_server(piper.place, family=socket.AF_UNIX) as listener, local_http.connect(piper.place, 30) as c:
        c.sendall(HEALTH)
        assert subprocess.run(command, cwd=ROOT, stdin=listener, timeout=30, check=False).returncode == 0
        assert c.recv(1000).endswith(b'{"status":"ok"}')


def test_the_speech_adapter_still_listens_at_the_path_that_earlier_releases_describe(piper):
    with subprocess.Popen([sys.executable, "-c", SPEECH, piper.place, *piper.arguments], cwd=ROOT) as adapter:
        try:
            eventually(lambda: health.exchange(piper.place, HEALTH).startswith(b"HTTP/1.1 200"))
            with local_http.request(piper.place, "/v1/models/local-speech", None, {}, 30) as reply:
                assert json.load(reply)["object"] == "model"
            piper.status = 500
            assert health.exchange(piper.place, HEALTH, 30).startswith(b"HTTP/1.1 503")
        finally:
            adapter.kill()
