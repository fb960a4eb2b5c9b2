"""Distributions that no test host runs. Their os-release and kernel switch are stand-ins."""

import os
import platform

import pytest

from plugins.module_utils.bridge import needs
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.system import info, packages


@pytest.mark.parametrize(
    ("release", "tool", "openmp"),
    [
        ({"ID": "ubuntu", "ID_LIKE": "debian"}, "apt", "libgomp1"),
        ({"ID": "fedora"}, "dnf", "libgomp"),
        ({"ID": "manjaro", "ID_LIKE": "arch"}, "pacman", "gcc-libs"),
    ],
)
def test_package_names(monkeypatch, release, tool, openmp):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    assert packages.manager() == tool
    assert {"bubblewrap", "haproxy", openmp} <= set(packages.names(tool, ["libgomp1"]))


def test_an_unknown_distribution_is_refused(monkeypatch):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "void", "NAME": "Void"})
    with pytest.raises(PaddockError, match="does not know the packages of Void"):
        packages.manager()


def test_a_machine_without_systemd_is_pointed_to_the_demo(monkeypatch):
    monkeypatch.setattr(os.path, "isdir", lambda path: path != "/run/systemd/system")
    with pytest.raises(PaddockError, match=r"not running systemd.*make demo"):
        needs.survey("ai", "/models", [], [])


@pytest.mark.parametrize(("switch", "bwrap"), [("1\n", info.APPARMOR_BWRAP), ("0\n", "/usr/bin/bwrap")])
def test_apparmors_limit_selects_the_bwrap_that_has_a_profile(monkeypatch, tmp_path, switch, bwrap):
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setattr(info, "APPARMOR_LIMIT", str(tmp_path / "switch"))
    found = info.System.detect()
    assert (found.bwrap, found.unit_namespaces) == (bwrap, switch == "0\n")
