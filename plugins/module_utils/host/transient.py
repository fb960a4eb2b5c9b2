"""Tickets: all that it takes to run commands in a service's sandbox, as transient units confined like it."""

from __future__ import annotations

import marshal
import os
import subprocess
from pathlib import Path
from typing import Any

from .. import files
from ..errors import redact
from ..layout import PYTHON, PYTHON_FLAGS, Layout
from ..model.runnable import SWITCHBOARD, Runnable
from ..plan import units
from ..sandbox import launch, profile, session
from ..sandbox.system import System
from . import prepare, store, userfiles
from .systemd import Manager

_VALIDATION_SECONDS = 120


def issue(service: Runnable, contents: launch.Contents, visit: launch.Visit, layout: Layout) -> dict[str, Any]:
    manager, system = Manager(layout), System.detect()
    manager.require()
    properties = units.confinement(service, system)
    if system.unit_namespaces:
        fenced = (*units.launcher_mounts(service, layout), *profile.fixed_mounts(service, layout), *contents.listed)
        properties += [(units.bind_directive(mount), f'"-{mount.path}"') for mount in fenced]
    if visit.scratch:
        properties.append(("RuntimeMaxSec", str(_VALIDATION_SECONDS)))
    elif service.grants:
        properties += [("Wants", f"{SWITCHBOARD}.service"), ("After", f"{SWITCHBOARD}.service")]
    # The description would otherwise be the command line, and go to the journal.
    options = ["--quiet", "--collect", "--wait", f"--description=Paddock: a command in the sandbox of {service.name}"]
    launcher = (PYTHON, *PYTHON_FLAGS, str((visit.code or layout.code) / "run.py"), "sandbox.launcher")
    return {
        "unit": service.unit,
        "folder": str(layout.launch(service.name)),
        "executable": service.executable,
        "manager": manager.address,
        "systemd_run": ["systemd-run", "--user", *options, *(f"--property={key}={value}" for key, value in properties)],
        "launcher": [word.replace("$", "$$") for word in launcher],
        "launch": launch.build(service, contents, layout, system, visit),
    }


def issue_and_keep(name: str, stored: store.Store) -> dict[str, Any]:
    """A ticket for an installed service. Files are marked before they are read, so no edit can slip between."""
    layout = stored.layout
    own = [stored.path(name, file) for file in (store.RUNNABLE, store.MANAGED, store.TOKENS, store.SECRETS)]
    marks = {str(path): session.content_mark(str(path)) for path in own}
    service = stored.runnable(name)
    marks |= {str(path): session.content_mark(str(path)) for path in userfiles.paths(service, layout)}
    contents = prepare.fill(service, prepare.stored_environment(name, stored), userfiles.read(service, layout), layout)
    prepare.open_fence(service, contents.listed, layout)
    ticket = issue(service, contents, launch.Visit(), layout)
    sources = [source for _, source, _, _ in ticket["launch"]["mounts"]] + [f"{layout.run}/systemd/private"]
    ticket |= {"issuer": session.__file__, "contents": marks, "places": {s: session.place_mark(s) for s in sources}}
    files.write(layout.launch(name) / "ticket", marshal.dumps(ticket), durable=False)
    return ticket


def validate(service: Runnable, contents: launch.Contents, layout: Layout, code: Path) -> str:
    """Let the program judge its config, in a home that is thrown away. Return its complaint, if any."""
    if not service.validate:
        return ""
    ticket = issue(service, contents, launch.Visit(scratch=True, code=code), layout)
    path, _, argv = session.stage(ticket, [service.executable, *service.validate], terminal=False)
    try:
        done = subprocess.run(
            argv,
            env=Manager(layout).environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    finally:
        os.unlink(path)
    if not done.returncode:
        return ""
    secrets = [contents.environment.get(name, "") for name in service.secret_names]
    output = redact(done.stdout.decode(errors="replace"), secrets).strip()
    return "\n".join(output.splitlines()[-15:]) or f"It ended with status {done.returncode}."
