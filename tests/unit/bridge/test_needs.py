"""Distributions that no test host runs. Their os-release and kernel switch are stand-ins."""

import os
import platform
from pathlib import Path

import pytest

from plugins.module_utils import files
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


def test_a_run_that_names_no_models_folder_asks_for_the_default_only_on_a_new_host(layout, monkeypatch):
    """The platform and its packages are stand-ins."""
    monkeypatch.setattr(needs, "_require_platform", lambda: None)
    monkeypatch.setattr(needs.account, "expected_layout", lambda name: layout)
    monkeypatch.setattr(needs.Supply, "models_dir", str(layout.home / "default"))
    monkeypatch.setattr(packages, "manager", lambda: "apt")
    monkeypatch.setattr(packages, "missing", lambda *_: [])

    def folders(models_dir):
        return {Path(found["path"]).name for found in needs.lacking("nobody", models_dir, [], [])["needs"]["folders"]}

    assert "default" in folders("")
    files.write(layout.host_settings, b"{}")
    assert folders("") == {"agent-shared", "agent-private"}
    assert "chosen" in folders("~/chosen")
