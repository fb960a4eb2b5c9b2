"""This machine's own addresses, as they are now."""

from __future__ import annotations

import ipaddress
import os
import re

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_SMALLEST_SITE = 48


def own_networks() -> list[Network]:
    """An IPv6 address comes with its whole link, whose other machines have public addresses too."""
    found: set[Network] = set()
    for address in re.findall(r"([\d.]+)\n(?: +/\d+ \w+ \w+\n)*? +/32 host LOCAL", _text("/proc/net/fib_trie")):
        found.add(ipaddress.IPv4Network(address))
    for digits, _, length, *_ in map(str.split, _text("/proc/net/if_inet6").splitlines()):
        prefix = int(length, 16) if int(length, 16) >= _SMALLEST_SITE else 128
        found.add(ipaddress.IPv6Network((int(digits, 16), prefix), strict=False))
    return sorted(found, key=str)


def _text(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="ascii") as file:
        return file.read()
