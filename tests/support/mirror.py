"""A loopback web server that can misbehave. As a program, it mirrors upstream's names with stand-in files."""

import hashlib
import http.server
import io
import json
import sys
import tarfile

STAND_IN_SERVER = b"""#!/usr/bin/python3
# A stand-in for llama-server: it reads its model, and answers /health on the socket that it is given.
import http.server, os, socketserver, sys
open(os.environ["LLAMA_ARG_MODEL"]).close()
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(200)
        self.end_headers()
socketserver.UnixStreamServer(sys.argv[sys.argv.index("--host") + 1], Handler).serve_forever()
"""


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def tarball(members):
    """Members map a name to bytes, or to the text of a link's target."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
                tar.addfile(entry)
            else:
                entry.size, entry.mode = len(content), 0o755
                tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


class Mirror(http.server.ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.redirects = {}
        # One for each coming GET: "cut", "no range", "wrong bytes", or a status with its headers.
        self.faults = []
        self.requests = []


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        mirror.requests.append((self.command, self.path, dict(self.headers)))
        fault = mirror.faults.pop(0) if mirror.faults and self.command == "GET" else None
        if isinstance(fault, tuple):
            self.reply(*fault, b"")
        elif self.path in mirror.redirects:
            self.reply(302, mirror.redirects[self.path], b"")
        elif self.path not in mirror.files:
            self.reply(404, {}, b"")
        else:
            self.serve(mirror.files[self.path], fault)

    do_HEAD = do_GET  # noqa: N815

    def serve(self, content, fault):
        headers = {"ETag": f'"{sha256(content)}"'}
        start = 0 if fault == "no range" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start >= len(content) > 0:
            self.reply(416, {}, b"")
            return
        body = bytes(len(content) - start) if fault == "wrong bytes" else content[start:]
        self.reply(206 if start else 200, headers, body, len(body) // 2 if fault == "cut" else None)

    def reply(self, status, headers, body, cut=None):
        self.send_response_only(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:cut])


def upstream(port):
    mirror = Mirror(port)
    archive = tarball({"llama-b9222/llama-server": STAND_IN_SERVER})
    names = [f"llama-b9222-bin-ubuntu-{machine}.tar.gz" for machine in ("x64", "arm64")]
    assets = [{"name": name, "digest": f"sha256:{sha256(archive)}"} for name in names]
    model = "unsloth/Qwen3.5-4B-GGUF/resolve/e87f176479d0855a907a41277aca2f8ee7a09523/Qwen3.5-4B-Q4_K_M.gguf"
    mirror.files = {f"/ggml-org/llama.cpp/releases/download/b9222/{name}": archive for name in names}
    mirror.files["/api/repos/ggml-org/llama.cpp/releases/tags/b9222"] = json.dumps({"assets": assets}).encode()
    mirror.files[f"/hub/{model}"] = b"a stand-in for a model"
    return mirror


if __name__ == "__main__":
    upstream(int(sys.argv[1])).serve_forever()
