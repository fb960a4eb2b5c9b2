#!/usr/bin/python3
"""A stand-in for CMake and its compiler, and for the server that they build.

The project's CMakeLists.txt is JSON here. It names the switches under which the compiler fails (`uncompilable`), or the
server dies at its first token (`illegal`) or writes none (`silent`), and any file that is `broken` at every step.
"""

import http.server
import json
import os
import shutil
import signal
import sys
from pathlib import Path


def value(flag):
    return sys.argv[sys.argv.index(flag) + 1]


def configure():
    tree = Path(value("-B"))
    tree.mkdir(exist_ok=True)
    cache = json.loads((tree / "cache").read_text()) if (tree / "cache").exists() else {}
    cache |= json.loads(Path(value("-S"), "CMakeLists.txt").read_text())
    cache |= dict(word[2:].split("=", 1) for word in sys.argv if word.startswith("-D"))
    (tree / "cache").write_text(json.dumps(cache))


def build():
    tree = Path(value("--build"))
    cache = json.loads((tree / "cache").read_text())
    if failed := cache.get("broken") or (uses(cache, "uncompilable") and "ggml/src/CMakeFiles/ggml-cpu.dir/ops.o"):
        sys.exit(f"[1/9] Building\nFAILED: {failed}\nerror: no such thing")
    print("[1/2] Building\nwarning: [3/4] is no count\n[2/2] Linking")
    (tree / "bin").mkdir(exist_ok=True)
    shutil.copy(__file__, tree / "bin" / value("--target"))
    shutil.copy(tree / "cache", tree / "bin")


def uses(cache, kind):
    return any(cache.get(switch) == "ON" for switch in cache.get(kind, []))


class Server(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(b"{}")

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        cache = json.loads(Path(__file__).with_name("cache").read_text())
        if uses(cache, "illegal"):
            os.kill(os.getpid(), signal.SIGILL)
        usage = {"prompt_tokens": 9, "completion_tokens": 0 if uses(cache, "silent") else 4}
        self.reply(b'{"text": ""}' if "audio" in self.path else f"data: {json.dumps({'usage': usage})}\n\n".encode())

    def reply(self, body):
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(body)


if "--port" in sys.argv:
    Path(value("--model")).read_bytes()
    http.server.HTTPServer(("127.0.0.1", int(value("--port"))), Server).serve_forever()
elif "--build" in sys.argv:
    build()
else:
    configure()
