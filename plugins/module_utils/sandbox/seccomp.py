"""Forbid user namespaces where bwrap's --disable-userns cannot, since /proc/sys is read-only, as in LXC."""

import errno
import os
import struct

from ..errors import PaddockError

# For each machine: its audit architecture, and the numbers of clone and unshare.
_MACHINES = {"x86_64": (0xC000003E, 56, 272), "aarch64": (0xC00000B7, 220, 97)}
_CLONE3 = 435
_CLONE_NEWUSER = 0x10000000
_X32_CALLS = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000


def no_user_namespaces() -> bytes:
    """Return the BPF program. Each jump gives how many instructions to skip if true, and if false."""
    machine = os.uname().machine
    if machine not in _MACHINES:
        raise PaddockError(f"On {machine}, the strict profile needs a writable /proc/sys. Mount it so.")
    architecture, clone, unshare = _MACHINES[machine]
    program = (
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 0, 8, architecture),
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 6, 0, _X32_CALLS),
        # A filter cannot see clone3's flags. The C library falls back to clone when it is missing.
        (_IF_EQUAL, 6, 0, _CLONE3),
        (_IF_EQUAL, 1, 0, clone),
        (_IF_EQUAL, 0, 2, unshare),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        (_IF_ANY_BIT, 1, 0, _CLONE_NEWUSER),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _FAIL_WITH | errno.EPERM),
        (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS),
    )
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)
