"""Which device nodes a service gets, whether its account may open them, and whether it has."""

from __future__ import annotations

import contextlib
import os
import stat
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ..errors import PaddockError
from ..model.hardware import Hardware


def nodes(hardware: Hardware, backend: str, addresses: Iterable[str]) -> list[list[str]]:
    """One list for each card. Names can change at a boot, so they are looked up at every start."""
    cards = {card.address: card for card in hardware.cards}
    for address in addresses:
        if address not in cards or backend not in cards[address].nodes:
            raise PaddockError(
                f"The card at {address} is gone, or its {backend} driver is not loaded. "
                "Mend the driver, or run paddock plan --redo to do without it."
            )
    return [cards[address].nodes[backend] for address in addresses]


def groups(paths: Iterable[str]) -> set[int]:
    """The groups that it takes to open these. A desktop's ACL is no help: it ends with the login."""
    found = set()
    for path in filter(os.path.exists, paths):
        status = os.stat(path)
        if not status.st_mode & stat.S_IWOTH and status.st_gid:
            found.add(status.st_gid)
    return found


def manager_groups(uid: int | str) -> set[int] | None:
    """A manager keeps the groups that the account had when it started. None if it is not running."""
    argv = ["systemctl", "show", "--value", "--property=MainPID", f"user@{uid}.service"]
    pid = subprocess.run(argv, capture_output=True, text=True, check=False).stdout.strip()
    try:
        fields = dict(line.partition(":")[::2] for line in Path(f"/proc/{pid or 0}/status").read_text().splitlines())
    except OSError:
        return None
    return {int(number) for number in (*fields["Groups"].split(), fields["Gid"].split()[0])}


def closed_to_manager(paths: Iterable[str]) -> list[str]:
    """The nodes that this account's services cannot open now."""
    held = manager_groups(os.getuid())
    return [path for path in paths if held is not None and groups([path]) - held and not _acl_admits(path)]


def in_use(processes: Iterable[str]) -> set[str]:
    """The device nodes that these processes have open or mapped."""
    found = set()
    for pid in processes:
        with contextlib.suppress(OSError):  # It has just ended.
            found |= {line.split()[-1] for line in Path(f"/proc/{pid}/maps").read_text(errors="replace").splitlines()}
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    found.add(os.readlink(descriptor))
    return {path for path in found if path.startswith("/dev/")}


def _acl_admits(path: str) -> bool:
    entry = (2).to_bytes(2, "little") + (6).to_bytes(2, "little") + os.getuid().to_bytes(4, "little")  # user:UID:rw-
    try:
        return entry in os.getxattr(path, "system.posix_acl_access")
    except OSError:
        return False
