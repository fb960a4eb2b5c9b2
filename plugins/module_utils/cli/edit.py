"""`edit`: the user works on drafts, which replace the real files only once they are seen to work."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from .. import files
from ..errors import PaddockError
from ..model.runnable import Runnable
from ..service import sandbox_setup, transient
from ..state import store, userfiles
from ..state.changes import Changes, File
from ..system.systemd import Manager
from . import lifecycle, output


def main(options: argparse.Namespace, stored: store.Store) -> None:
    name = options.service
    service, command = stored.runnable(name), stored.description(name).command
    blanks = userfiles.templates(service, command, stored.environment(name, store.MANAGED), stored.layout)
    drafts = {path: _draft(path, blank, stored.path(name, "drafts")) for path, blank in blanks.items()}
    before = {path: files.read(path) for path in drafts}
    try:
        _run_editor(list(drafts.values()))
        with stored.lock(lifecycle.LOCK_SECONDS):
            for path in drafts:
                if files.read(path) != before[path]:
                    raise PaddockError(f"{path} was changed by something else while you were editing.")
            _check(service, drafts, stored)
            _adopt(service, drafts, stored)
    except PaddockError as error:
        folder = stored.path(name, "drafts")
        raise PaddockError(f"{error}\nYour text is kept in {folder}. `{command} edit` takes it up again.") from None
    for draft in drafts.values():
        draft.unlink(missing_ok=True)


def _draft(path: Path, blank: str, folder: Path) -> Path:
    """Return the draft of a file. An earlier one is taken up, unless the real file has moved on since."""
    draft, content = folder / path.name, files.read(path)
    if draft.exists() and content is not None and path.stat().st_mtime_ns > draft.stat().st_mtime_ns:
        aside = draft.rename(draft.with_name(f"{draft.name}.{time.time_ns()}"))
        output.say(f"{path} is newer than your last draft, which is kept as {aside}.")
    if not draft.exists():
        files.write(draft, blank.encode() if content is None else content)
    return draft


def _run_editor(drafts: list[Path]) -> None:
    installed = filter(shutil.which, ("editor", "nano", "vi"))
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or next(installed, "")
    if not editor:
        raise PaddockError("No editor was found. Set EDITOR to one, such as nano.")
    # The shell reads the editor's arguments, as it does for git. Ctrl-C is the editor's to handle.
    argv = [editor] if os.path.isfile(editor) else ["sh", "-c", f'{editor} "$@"', "editor"]
    previous = signal.signal(signal.SIGINT, lambda *_arguments: None)
    status = subprocess.call([*argv, *drafts])
    signal.signal(signal.SIGINT, previous)
    if status:
        raise PaddockError(f"The editor `{editor}` ended with status {status}, so nothing was applied.")


def _check(service: Runnable, drafts: dict[Path, Path], stored: store.Store) -> None:
    layout = stored.layout
    choices = userfiles.read(service, layout, drafts)
    sandbox_setup.vet_mounts(service, choices, layout)
    if choices.config:
        contents = sandbox_setup.fill(service, stored.managed_environment(service.name), choices, layout)
        if complaint := transient.validate(service, contents, layout, layout.code):
            draft = drafts[layout.overrides(service.name)]
            raise PaddockError(f"{draft}{_suspect_line(draft, complaint)}: {service.name} refuses this:\n{complaint}")


def _suspect_line(draft: Path, complaint: str) -> str:
    """Find the line that sets the key which a program's complaint names."""
    words = set(re.findall(r"\w+", complaint.replace("_", "").lower()))
    for number, line in enumerate(draft.read_text(errors="replace").split("\n"), 1):
        keys = re.findall(r"\w+", line.partition("#")[0].partition("=")[0].replace("_", "").lower())
        if keys and keys[-1] in words:
            return f", line {number}"
    return ""


def _adopt(service: Runnable, drafts: dict[Path, Path], stored: store.Store) -> None:
    changes = Changes()
    for path, draft in drafts.items():  # A link, as dotfile managers make, stays a link.
        changes.want(path.resolve(), File(files.read(draft) or b""))
    state = Manager(stored.layout).state(f"{service.unit}.service")
    changes.apply()
    if not state.wanted:
        output.say(f"Saved. {service.name} is not running, and stays that way until you start it.")
    elif state.active and lifecycle.in_force(service, stored):
        output.say("No setting has changed.")
    else:
        try:
            lifecycle.relaunch(service, stored)
        except PaddockError as error:
            changes.undo()
            for draft in drafts.values():
                draft.touch()  # Newer than the restored file, so that the next edit takes it up.
            lifecycle.relaunch(service, stored)
            raise PaddockError(f"{error}\nIt runs with its previous settings again.") from None
