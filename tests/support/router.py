"""The real model router, before a stand-in for the switchboard and for every server behind that."""

import contextlib
import dataclasses
import http.server
import json
import socketserver
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import openai

from plugins.module_utils.adapters.router.server import Router
from plugins.module_utils.model.routing_table import CALLER, CHAT_ROUTES, TARGET, Model
from tests.support.background import serving

ASKED = {"model": "any", "messages": [{"role": "user", "content": "Hello"}]}


def model(name, **changes):
    """Its server goes by its name too."""
    dialect, base = ("openai", "/api") if "/" in name else ("local", "/v1")
    return dataclasses.replace(Model(name, name, list(CHAT_ROUTES), dialect, 4096, base), **changes)


def completion(text="Hi", read=100, written=10, cached=0):
    usage = {"prompt_tokens": read, "completion_tokens": written, "prompt_tokens_details": {"cached_tokens": cached}}
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}], "usage": usage}


class _Servers(http.server.BaseHTTPRequestHandler):
    """By target, an answer is a mapping, a list of events, a status with a body, or a function that gives one."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = SimpleNamespace(target=self.headers[TARGET], path=self.path, headers=self.headers, handler=self)
        seen.body = json.loads(body or "null")
        self.server.seen.append(seen)
        answer = self.server.answers[seen.target]
        answer = answer(seen) if callable(answer) else answer
        status, answer = answer if isinstance(answer, tuple) else (200, answer)
        whole = isinstance(answer, dict | str)
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json" if whole else "text/event-stream")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            for part in [answer] if whole else answer:
                text = part if isinstance(part, str) else json.dumps(part)
                self.wfile.write((text if whole else f"data: {text}\n\n").encode())

    do_GET = do_POST  # noqa: N815


@contextlib.contextmanager
def routing(caller, answers):
    """Yield OpenAI's client, which also has the `router`, what the servers have `seen`, and `settle` to wait for it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "routes.json").write_text(json.dumps({"own": dataclasses.asdict(caller)}))
        servers = socketserver.ThreadingUnixStreamServer(str(folder / "onward"), _Servers)
        servers.seen, servers.answers, servers.daemon_threads = [], answers, True
        router = Router(folder / "routes.json", str(folder / "onward"), folder / "usage", folder / "prompts")
        busy = []

        def serve(connection, *_rest):
            busy.append(threading.current_thread())
            router(connection)

        front = socketserver.ThreadingTCPServer(("127.0.0.1", 0), serve)
        direct = openai.DefaultHttpxClient(trust_env=False, headers={CALLER: "own"})
        url = f"http://127.0.0.1:{front.server_address[1]}/v1"
        client = openai.OpenAI(base_url=url, api_key="own", max_retries=0, http_client=direct)
        client.router, client.seen, client.settle = router, servers.seen, lambda: [one.join(30) for one in busy]
        with serving(servers), serving(front), client:
            yield client
