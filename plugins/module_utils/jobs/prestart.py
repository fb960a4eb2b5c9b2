"""Runs before every start, outside the sandbox, so that any restart honours the user's files."""

import json
import marshal
import sys

from .. import files
from ..audit import start_check
from ..errors import PaddockError, explain
from ..layout import Layout
from ..model.runnable import SWITCHBOARD
from ..render import bwrap_args
from ..sandbox import launch, session
from ..service import fingerprints, sandbox_setup, switchboard_control
from ..state import store, userfiles
from ..system.info import System


def main(arguments: list[str]) -> int:
    try:
        _prepare(arguments[0], store.Store(Layout.of()), System.detect())
    except (PaddockError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 78
    return 0


def _prepare(name: str, stored: store.Store, system: System) -> None:
    layout, service = stored.layout, stored.runnable(name)
    environment = stored.managed_environment(name) | json.loads(files.read(layout.tuning_variables(name)) or "{}")
    for path in (layout.tuning_variables(name), layout.pause_mark(name)):
        path.unlink(missing_ok=True)
    if name == SWITCHBOARD:
        switchboard_control.make_grant_folders(layout)
    choices = userfiles.Choices() if service.internal else userfiles.read(service, layout)
    contents = sandbox_setup.fill(service, environment, choices, layout)
    sandbox_setup.update_bind_paths(service, contents.listed, layout)
    plan = launch.build(service, contents, layout, system)
    start_check.require(service, contents, plan, layout)
    files.write(layout.launch(name) / "service", marshal.dumps(plan), durable=False)
    mounted = (*bwrap_args.own_folders(name, layout, shared=service.sees_shared), *contents.listed)
    marks = {mount.path: repr(session.place_mark(mount.path)) for mount in mounted}
    files.write(layout.launch(name) / "folders", files.as_json(marks), durable=False)
    files.write(layout.launch(name) / "code", layout.code.readlink().name.encode(), durable=False)
    both = (
        f"{fingerprints.fingerprint(service, environment, layout, system)} {fingerprints.choices_fingerprint(choices)}"
    )
    files.write(layout.launch(name) / "fingerprints", both.encode(), durable=False)
