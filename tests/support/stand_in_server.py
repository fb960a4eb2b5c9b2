#!/usr/bin/python3
"""A stand-in for llama-server, where its real build or a real card cannot be had. It opens the nodes in OPEN."""

import http.server
import json
import os
import socketserver
import sys

ANSWER = {
    "usage": {"completion_tokens": 1},
    "results": [{"index": index, "relevance_score": index} for index in range(2)],
}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(ANSWER).encode())

    do_POST = do_GET  # noqa: N815


os.open(os.environ["LLAMA_ARG_MODEL"], os.O_RDONLY)
for node in os.environ.get("OPEN", "").split():
    os.open(node, os.O_RDWR)
socketserver.UnixStreamServer(sys.argv[sys.argv.index("--host") + 1], Handler).serve_forever()
