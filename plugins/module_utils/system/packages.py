"""The distribution's packages: their names, and which of them are missing."""

import platform
from collections.abc import Iterable

from ..errors import PaddockError
from ..model.description import Service
from ..model.host import Host
from . import commands

_FAMILIES = {"debian": "apt", "ubuntu": "apt", "fedora": "dnf", "rhel": "dnf", "arch": "pacman"}
_ALWAYS = {
    "apt": ("bubblewrap", "ca-certificates", "dbus-user-session", "haproxy", "libpam-systemd", "python3-venv"),
    "dnf": ("bubblewrap", "ca-certificates", "dbus", "haproxy", "python3", "systemd-pam"),
    "pacman": ("bubblewrap", "ca-certificates", "dbus", "haproxy", "python"),
}
# Roles ask by Debian's name. One that is not listed here is the same everywhere.
_RENAMED = {
    "ffmpeg": {"dnf": "/usr/bin/ffmpeg"},  # Fedora's own build or RPM Fusion's, which exclude each other.
    "g++": {"dnf": "gcc-c++", "pacman": "gcc"},
    "iproute2": {"dnf": "iproute"},
    "libdbus-1-3": {"dnf": "dbus-libs", "pacman": "dbus"},
    "libgomp1": {"dnf": "libgomp", "pacman": "gcc-libs"},
    # By the library's name, which a package of another name provides once a distribution has OpenSSL 4.
    # With apt, ca-certificates brings it, under a name that differs by release.
    "libssl3": {"apt": "", "dnf": "libssl.so.3()(64bit)", "pacman": "libssl.so=3-64"},
    "libvulkan-dev": {"dnf": "vulkan-headers vulkan-loader-devel", "pacman": "vulkan-headers"},
    "libvulkan1": {"dnf": "vulkan-loader", "pacman": "vulkan-icd-loader"},
    "mesa-vulkan-drivers": {"pacman": "vulkan-intel vulkan-radeon"},
    "ninja-build": {"pacman": "ninja"},
    "openssh-client": {"dnf": "openssh-clients", "pacman": "openssh"},
}


def manager() -> str:
    release = platform.freedesktop_os_release()
    for name in (release["ID"], *release.get("ID_LIKE", "").split()):
        if name in _FAMILIES:
            return _FAMILIES[name]
    raise PaddockError(f"Paddock does not know the packages of {release['NAME']}. Use Debian, Ubuntu, Fedora or Arch.")


def wanted(services: Iterable[Service], host: Host) -> list[str]:
    """List the packages that the services and the host's settings need, on top of Paddock's own."""
    installed = [service for service in services if service.installed]
    found = {name for service in installed for name in service.packages}
    found |= {name for s in installed if s.network in ("internet", "allowlist") for name in ("iproute2", "nftables")}
    found |= {"openssl", "qrencode"} if host.publish else set()
    return sorted(found.union(host.backup.packages, ["openssl"] if host.pool else []))


def names(tool: str, extra: Iterable[str]) -> list[str]:
    return sorted({*_ALWAYS[tool], *(n for name in extra for n in _RENAMED.get(name, {}).get(tool, name).split())})


def missing(tool: str, needed: list[str]) -> list[str]:
    if tool == "apt":
        rows = _ask("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", "--", *needed)
        return [name for name in needed if f"{name} installed" not in rows]
    if tool == "dnf":
        query = ("rpm", "--query", "--whatprovides", "--queryformat=found\n", "--")
        return [name for name in needed if "found" not in _ask(*query, name)]
    return _ask("pacman", "--deptest", "--", *needed)


def require_available(tool: str, absent: list[str]) -> None:
    """Refuse a package that the distribution cannot supply, before any other is installed."""
    if "chromium" in absent and platform.freedesktop_os_release()["ID"] == "ubuntu":
        raise PaddockError(
            "Ubuntu has Chromium only as a snap, which cannot run in a sandbox. "
            "Install a .deb called chromium yourself, or turn each assistant's _browser off."
        )
    if tool == "pacman" and (unknown := [name for name in absent if not _ask("pacman", "-Sddp", "--", name)]):
        raise PaddockError(
            f"pacman's repositories have no {', '.join(unknown)}. "
            "Run `sudo pacman -Syu`. If that does not bring it, install it from the AUR. Then run this again."
        )


def _ask(*argv: str) -> list[str]:
    """Return the lines that a query prints. Its status is ignored, since each tool fails when a package is missing."""
    return commands.capture(argv).stdout.splitlines()
