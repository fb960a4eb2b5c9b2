"""Run one command in a service's sandbox, as a transient unit with the service's own confinement."""

from __future__ import annotations

import contextlib
import marshal
import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .. import files
from ..errors import PaddockError, redact
from ..layout import PYTHON, PYTHON_FLAGS, Layout
from ..model.mounts import Mount
from ..model.runnable import SWITCHBOARD, Runnable
from ..plan import units
from ..sandbox import launch, profile
from ..sandbox.system import System
from .systemd import Manager

_VALIDATION_SECONDS = 120


def run(service: Runnable, contents: launch.Contents, command: launch.Command, layout: Layout) -> int:
    """Pass the standard streams and the exit status through. A signal ends the command too."""
    manager = Manager(layout)
    caught: list[int] = []
    with _prepared(service, contents, command, layout) as (unit, argv):

        def stop(number: int, _frame: object) -> None:
            caught.append(number)
            with contextlib.suppress(PaddockError):  # It may have just ended, or not have begun.
                manager.call("stop", unit)

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
                signal.signal(number, stop)
        status = subprocess.call(argv, env=manager.environment)
    return 128 + caught[0] if caught else status if status >= 0 else 128 - status


def validate(service: Runnable, contents: launch.Contents, layout: Layout, code: Path) -> str:
    """Let the program judge its config, in a home that is thrown away. Return its complaint, if any."""
    if not service.validate:
        return ""
    command = launch.Command([service.executable, *service.validate], scratch=True, code=code)
    with _prepared(service, contents, command, layout) as (_, argv):
        argv.insert(1, f"--property=RuntimeMaxSec={_VALIDATION_SECONDS}")
        done = subprocess.run(
            argv,
            env=Manager(layout).environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    if not done.returncode:
        return ""
    secrets = [contents.environment.get(name, "") for name in service.secret_names]
    output = redact(done.stdout.decode(errors="replace"), secrets).strip()
    return "\n".join(output.splitlines()[-15:]) or f"It ended with status {done.returncode}."


@contextlib.contextmanager
def _prepared(
    service: Runnable, contents: launch.Contents, command: launch.Command, layout: Layout
) -> Iterator[tuple[str, list[str]]]:
    Manager(layout).require()
    system = System.detect()
    unit = f"{service.unit}-exec-{os.urandom(6).hex()}.service"
    path = layout.launch(service.name) / unit
    properties = units.confinement(service, system)
    if system.unit_namespaces:
        fenced = (*units.launcher_mounts(service, layout), *profile.fixed_mounts(service, layout), *contents.listed)
        properties += [_bind(mount) for mount in fenced]
    if service.grants and not command.scratch:
        properties += [("Wants", f"{SWITCHBOARD}.service"), ("After", f"{SWITCHBOARD}.service")]
    argv = ["systemd-run", "--user", "--quiet", "--collect", "--wait", "--pty" if command.terminal else "--pipe"]
    # The description would otherwise be the command line, and go to the journal.
    argv += [f"--unit={unit}", f"--description=Paddock: a command in the sandbox of {service.name}"]
    argv += [f"--property={key}={value}" for key, value in properties]
    launcher = (PYTHON, *PYTHON_FLAGS, str((command.code or layout.code) / "run.py"), "sandbox.launcher", str(path))
    plan = launch.build(service, contents, layout, system, command)
    files.write(path, marshal.dumps(plan), durable=False)
    try:
        yield unit, [*argv, "--", *(word.replace("$", "$$") for word in launcher)]
    finally:
        path.unlink(missing_ok=True)


def _bind(mount: Mount) -> tuple[str, str]:
    return units.bind_directive(mount), f'"-{mount.path}"'
