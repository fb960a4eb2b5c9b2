"""Whether any sandbox can start on this host, and the cure if none can."""

from __future__ import annotations

import os

from ..errors import PaddockError
from ..render import bwrap_args
from ..system import commands, info

_SWITCHES = ("/proc/sys/user/max_user_namespaces", "/proc/sys/kernel/unprivileged_userns_clone")


def fault() -> tuple[str, str] | None:
    bwrap = info.System.detect().bwrap
    if not os.path.exists(bwrap):
        return f"{bwrap} is missing.", "Run the playbook again; its host role installs it."
    done = commands.capture([bwrap, *bwrap_args.base("relaxed", "none", "trial"), "true"])
    if not done.returncode:
        return None
    off = [path.removeprefix("/proc/sys/").replace("/", ".") for path in _SWITCHES if info.kernel_setting(path) == "0"]
    cure = "Run the playbook again. In a container, allow it to create user namespaces and to mount /proc."
    if off:
        cure = f"sudo sysctl {off[0]}={15000 if 'max' in off[0] else 1}, and put the same in /etc/sysctl.d/."
    return f"No sandbox can start, for want of user namespaces: {done.stderr.strip()}", cure


def require_namespaces() -> None:
    if found := fault():
        raise PaddockError("{}\nCure: {}".format(*found))
