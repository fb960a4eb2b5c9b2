"""Reconcile two services to a version, on the host, and be killed before the first step that matches a pattern.

A step is a rename, a copy of data or an order to systemd. Each version writes itself into its data.
"""

import os
import re
import signal
import sys
from pathlib import Path

sys.path.insert(0, str(Path.home().joinpath(".local/share/paddock/code/current").resolve()))

from paddock.deploy.reconcile import reconcile
from paddock.deploy.request import Request
from paddock.layout import Layout
from paddock.model.description import Port, Service
from paddock.model.sources import Program

version, fatal = sys.argv[1:]
steps = []


def count(event, arguments):
    words = [str(word) for word in arguments[1]] if event == "subprocess.Popen" else [event]
    renames = event == "os.rename" and not re.search(r"^/run/|\.new$", str(arguments[1]))
    if renames or {"cp", "stop", "restart", "start", "daemon-reload"} & set(words):
        steps.append(f"{words[0]} {arguments[1] if renames else words[-3:]}")
        print(steps[-1], flush=True)
        if re.search(fatal, steps[-1]):
            os.kill(os.getpid(), signal.SIGKILL)


def service(name, port):
    program = Program("path", executable=f"/srv/versions/{version}")
    described = Service(name, name, f"version {version}", program, [[str(port)]], env={"SETTING": version})
    described.ports["web"] = Port(port, f"{name}_port", "/")
    return described


sys.addaudithook(count)
reconcile(Request([service("one", 7011), service("two", 7012)]), Layout.of())
