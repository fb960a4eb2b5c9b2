"""Act as the owning account, whether Ansible connected as that account or as root."""

from __future__ import annotations

import json
import os
import pwd
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import PaddockError, explain
from ..layout import Layout

Work = Callable[[Layout], dict[str, Any]]


def owner(user: str | None) -> str:
    if not user:
        user = os.environ.get("SUDO_USER") if os.geteuid() == 0 else None
        user = user or pwd.getpwuid(os.geteuid()).pw_name
    check_name(user)
    if exists(user) and pwd.getpwnam(user).pw_uid == 0:
        raise PaddockError("Paddock runs no service as root. Set paddock_user to an ordinary account; it is created.")
    return user


def check_name(user: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][\w.@-]{0,63}", user, re.ASCII):
        raise PaddockError(f"paddock_user: {user!r} is not an account name. Use letters, digits and . _ -")


def exists(user: str) -> bool:
    try:
        pwd.getpwnam(user)
    except KeyError:
        return False
    return True


def expected_layout(user: str) -> Layout:
    """Return an account's layout or, if it does not exist yet, the one that useradd will give it."""
    return Layout.of(user) if exists(user) else Layout(user, Path("/home", user), Path("/run/user/unassigned"))


def as_owner(user: str | None, work: Work, *, check: bool) -> dict[str, Any]:
    name = owner(user)
    if not exists(name):
        if not check:
            raise PaddockError(f"The account {name} does not exist. Run the role paddock.stack.host first.")
        return work(expected_layout(name))
    entry = pwd.getpwnam(name)
    if entry.pw_uid == os.geteuid():
        return work(Layout.of(name))
    if os.geteuid() != 0:
        raise PaddockError(f"paddock_user is {name}, but this is another account. Connect as {name}, or use become.")
    return _in_child(entry, work)


def _in_child(entry: pwd.struct_passwd, work: Work) -> dict[str, Any]:
    """Do the work in a child, as the owner. The parent stays root, for Ansible to clear away its files afterwards."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            with open(writing, "w", encoding="utf-8") as pipe:
                json.dump(_drop_and_work(entry, work), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, encoding="utf-8") as pipe:
        answer = json.loads(pipe.read() or '{"error": "The run was killed on the host. Run it again."}')
    os.waitpid(child, 0)
    if "error" in answer:
        raise PaddockError(answer["error"])
    result: dict[str, Any] = answer["result"]
    return result


def _drop_and_work(entry: pwd.struct_passwd, work: Work) -> dict[str, Any]:
    try:
        os.chdir("/")
        os.initgroups(entry.pw_name, entry.pw_gid)
        os.setgid(entry.pw_gid)
        os.setuid(entry.pw_uid)
        for name in [name for name in os.environ if name.startswith("XDG_") or name == "TMPDIR"]:
            del os.environ[name]
        os.environ.update(HOME=entry.pw_dir, USER=entry.pw_name, LOGNAME=entry.pw_name)
        return {"result": work(Layout.of(entry.pw_name))}
    except (PaddockError, OSError) as error:
        return {"error": explain(error)}
    except Exception:  # noqa: BLE001 - the parent has no other way to learn of it
        return {"error": f"This is a fault in Paddock. Please report it:\n{traceback.format_exc()}"}
