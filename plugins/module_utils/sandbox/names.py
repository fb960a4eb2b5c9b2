"""Answers the C library's name look-ups in a sandbox that reaches the internet by proxy, in the protocol of nscd.

Several assistants look a name up before they fetch it, and give up if that fails. Real answers would let data out in
the questions. So every name gets one address, which leads nowhere, and the proxy looks up the real one.
"""

import _socket
import posix
import struct

SOCKET = "/var/run/nscd/socket"
# Of a retired relay service. Unlike those for documentation, programs take it for a public one.
_NOWHERE, _LOOPBACK = bytes([192, 88, 99, 1]), bytes([127, 0, 0, 1])
_VERSION, _IPV4_ONLY, _IPV6_ONLY_OR_BY_ADDRESS, _ADDRESS_INFO = 2, 4, (5, 6, 7), 14


def listen() -> _socket.socket:
    listener = _socket.socket(_socket.AF_UNIX)
    listener.bind(SOCKET)
    listener.listen(_socket.SOMAXCONN)
    return listener


def answer(listener: _socket.socket) -> None:
    """Answer one request. One that gets no answer is looked up in /etc instead."""
    connection = _socket.socket(fileno=listener._accept()[0])  # type: ignore[attr-defined]  # noqa: SLF001
    try:
        connection.settimeout(1)
        request = connection.recv(2048)
        kind, name = struct.unpack_from("ii", request)[1], request[12:].rstrip(b"\0")
        address = _LOOPBACK if name.lower() in (b"localhost", posix.uname().nodename.encode()) else _NOWHERE
        if kind == _ADDRESS_INFO:
            connection.sendall(struct.pack("6i", _VERSION, 1, 1, 4, 0, 0) + address + bytes([_socket.AF_INET]))
        elif kind == _IPV4_ONLY:
            head = struct.pack("8i", _VERSION, 1, len(name) + 1, 0, _socket.AF_INET, 4, 1, 0)
            connection.sendall(head + name + b"\0" + address)
        elif kind in _IPV6_ONLY_OR_BY_ADDRESS:  # Silence here would make the library stop asking altogether.
            connection.sendall(struct.pack("8i", _VERSION, 0, 0, 0, -1, -1, 0, 1))
    except (OSError, struct.error):
        return
    finally:
        connection.close()
