"""This machine's own addresses, as they are now."""

from __future__ import annotations

import ipaddress
import os
import re

_SMALLEST_SITE = 48


def own_networks() -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    """List the addresses. An IPv6 one comes with its whole link, whose other machines have public addresses too."""
    found: set[ipaddress.IPv4Network | ipaddress.IPv6Network] = set()
    for address in re.findall(r"([\d.]+)\n(?: +/\d+ \w+ \w+\n)*? +/32 host LOCAL", _text("/proc/net/fib_trie")):
        found.add(ipaddress.IPv4Network(address))
    for digits, _index, length, *_rest in map(str.split, _text("/proc/net/if_inet6").splitlines()):
        prefix = int(length, 16) if int(length, 16) >= _SMALLEST_SITE else 128
        found.add(ipaddress.IPv6Network((int(digits, 16), prefix), strict=False))
    return sorted(found, key=str)


def _text(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="ascii") as file:
        return file.read()
