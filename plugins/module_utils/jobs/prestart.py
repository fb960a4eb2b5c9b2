"""Runs before every start, outside the sandbox, so that any restart honours the user's files."""

import marshal
import sys
from pathlib import Path

from .. import files, interrupts
from ..audit import start_check
from ..errors import PaddockError, explain
from ..layout import Layout
from ..model import schema
from ..model.runnable import SWITCHBOARD
from ..render import bwrap_args
from ..sandbox import launch, session
from ..service import fingerprints, sandbox_setup, switchboard_control
from ..state import store, userfiles
from ..system.info import System


def main(arguments: list[str]) -> int:
    try:
        with interrupts.raised():
            _prepare(arguments[0], store.Store(Layout.of()), System.detect())
    except (PaddockError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 78
    except interrupts.Interrupt as interrupt:
        print("The start was cut short. If it ran out of time, raise the role's _start_timeout.", file=sys.stderr)
        return 128 + interrupt.number
    return 0


def _prepare(name: str, stored: store.Store, system: System) -> None:
    layout, service = stored.layout, stored.runnable(name)
    trial = schema.read(dict[str, str], layout.tuning_variables(name)) or {}
    environment = stored.managed_environment(name) | trial
    read = userfiles.in_force if layout.resume_mark(name).exists() else userfiles.read
    for path in (layout.tuning_variables(name), layout.pause_mark(name), layout.resume_mark(name)):
        path.unlink(missing_ok=True)
    if name == SWITCHBOARD:
        switchboard_control.make_grant_folders(layout)
    choices = userfiles.Choices() if service.internal else read(service, layout)
    choices.environment = {key: value for key, value in choices.environment.items() if key not in trial}
    contents = sandbox_setup.fill(service, environment, choices, layout)
    sandbox_setup.update_bind_paths(service, contents.listed, layout)
    plan = launch.build(service, contents, layout, system)
    start_check.require(service, contents, plan, layout)
    files.write(layout.launch(name) / "service", marshal.dumps(plan), durable=False)
    userfiles.note_in_force(name, choices, layout)
    mounted = (*bwrap_args.own_folders(name, layout, shared=service.sees_shared), *contents.listed)
    programs = (path for path in service.read_only if Path(path).parent == layout.programs)
    marks = {path: repr(session.place_mark(path)) for path in (*(mount.path for mount in mounted), *programs)}
    files.write(layout.launch(name) / "folders", files.as_json(marks), durable=False)
    files.write(layout.launch(name) / "code", layout.code.readlink().name.encode(), durable=False)
    both = (
        f"{fingerprints.fingerprint(service, environment, layout, system)} {fingerprints.choices_fingerprint(choices)}"
    )
    files.write(layout.launch(name) / "fingerprints", both.encode(), durable=False)
