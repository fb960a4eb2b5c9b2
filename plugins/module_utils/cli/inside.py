"""The way into every `<name>-ctl`. `exec` and `shell` end here, and load no more than they must."""

import os

from ..sandbox import session
from . import exec_shell


def main(arguments: list[str]) -> int:
    name, words = arguments[1], arguments[2:]
    if exec_shell.enters(words) and (spec := session.load(f"/run/user/{os.getuid()}/paddock/launch/{name}/exec-spec")):
        try:
            return exec_shell.enter(spec, words)
        except OSError:
            pass  # The long way round meets the same fault, and explains it.
    from . import ctl

    return ctl.main(arguments)
