#!/usr/bin/python3
"""A stand-in for the programs that no registry has: ZeroClaw, IronClaw, Moltis, PicoClaw, NanoClaw, the REST wrapper.

It goes by the name that it is called by. It reads its config from where the real one does, listens where that one
would, and answers every request with the config and with what its chat server says of its models.
"""

import http.server
import json
import os
import socketserver
import sys
import threading
import tomllib
import urllib.request
from pathlib import Path

NAME, HOME = Path(sys.argv[0]).name, Path.home()
CONFIGS = {
    "zeroclaw": (".zeroclaw/config.toml", "gateway.port", "providers.models.llamacpp.local.uri"),
    "ironclaw": (".ironclaw/reborn/config.toml", "webui.listen_port", "llm.default.base_url"),
    "moltis": (".config/moltis/moltis.toml", "server.port", "providers.custom-local.base_url"),
    "picoclaw": (".picoclaw/config.json", "gateway.port", "model_list.0.api_base"),
}


def at(tree, path):
    for step in path.split("."):
        tree = tree[int(step) if isinstance(tree, list) else step]
    return tree


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        report = {"config": config}
        if self.path == "/stand-in":
            report["chat"] = json.load(urllib.request.urlopen(at(config, CONFIGS[NAME][2]) + "/models"))
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(report).encode())


class Control(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(json.dumps({"id": json.loads(self.rfile.readline())["id"], "ok": True}).encode() + b"\n")


config, address = {}, "127.0.0.1"
if NAME in CONFIGS:
    path = HOME / CONFIGS[NAME][0]
    config = (json.loads if path.suffix == ".json" else tomllib.loads)(path.read_text())
    port = at(config, CONFIGS[NAME][1])
    if not {"daemon", "serve", "gateway"} & set(sys.argv):
        sys.exit(0)
    if NAME == "picoclaw":
        (HOME / ".picoclaw/.picoclaw.pid").write_text(str(os.getpid()))
elif NAME == "picoclaw-launcher":
    port = sys.argv[sys.argv.index("-port") + 1]
elif NAME == "index.js":
    address, port = "0.0.0.0", os.environ["WEBHOOK_PORT"]
    Path("data/ncl.sock").unlink(missing_ok=True)
    threading.Thread(target=socketserver.UnixStreamServer("data/ncl.sock", Control).serve_forever).start()
else:
    address, port = "0.0.0.0", os.environ["PORT"]
    config = {"jsonrpc2.yml": Path(sys.argv[2], "jsonrpc2.yml").read_text()}
http.server.ThreadingHTTPServer((address, int(port)), Handler).serve_forever()
