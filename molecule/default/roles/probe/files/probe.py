"""A service for the tests. It reports what it was started with, and runs commands from inside its unit."""

import http.server
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        environment = Path("/proc/self/environ").read_bytes().split(b"\0")[:-1]
        arguments = [os.fsencode(argument) for argument in sys.argv[2:]]
        self.answer({"environment": [e.hex() for e in environment], "arguments": [a.hex() for a in arguments]})

    def do_POST(self):
        script = self.rfile.read(int(self.headers["Content-Length"]))
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False)
        self.answer({"rc": done.returncode, "stdout": done.stdout, "stderr": done.stderr})

    def answer(self, data):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())


def finish(*_):
    time.sleep(float(os.environ.get("PROBE_FINISH_SECONDS", "0")))
    Path("finished").write_text("in good order")
    os._exit(0)


if "PROBE_CRASH" in os.environ:
    sys.exit(f"crashing, with {os.environ['PROBE_CRASH']}")
signal.signal(signal.SIGTERM, finish)
http.server.ThreadingHTTPServer(("0.0.0.0", int(sys.argv[1])), Handler).serve_forever()
