#!/usr/bin/python3
"""A stand-in for llama-server, where its real build or a real card cannot be had. It opens the nodes in OPEN."""

import http.server
import json
import os
import re
import socketserver
import sys


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        asked = set(re.findall(r"\w+", request.get("query", "")))
        scores = [len(asked.intersection(re.findall(r"\w+", text))) for text in request.get("documents", [])]
        results = [{"index": index, "relevance_score": score} for index, score in enumerate(scores)]
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps({"usage": {"completion_tokens": 1}, "results": results}).encode())

    do_POST = do_GET  # noqa: N815


os.open(os.environ["LLAMA_ARG_MODEL"], os.O_RDONLY)
for node in os.environ.get("OPEN", "").split():
    os.open(node, os.O_RDWR)
socketserver.UnixStreamServer(sys.argv[sys.argv.index("--host") + 1], Handler).serve_forever()
