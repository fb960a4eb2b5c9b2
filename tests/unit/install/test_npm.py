"""`source: npm`, with this machine's Node and npm. The registry is made up, and bwrap has a stand-in."""

import json
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from plugins.module_utils import progress
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.install import artefacts
from plugins.module_utils.model.description import Service
from plugins.module_utils.model.sources import Program
from plugins.module_utils.sandbox import confined, namespace_check
from plugins.module_utils.system import commands
from tests.support.npm_registry import publish
from tests.unit.plugin_utils.test_relay import web  # noqa: F401

APP = {"cli.js": "#!/usr/bin/env node\nconsole.log(require('@a/word'), process.argv[2])"}
HERE = {"os": ["linux"], "cpu": ["arm64" if platform.machine() == "aarch64" else "x64"]}


@pytest.fixture
def sandboxes(monkeypatch, mirror, downloader):
    """What each sandbox was given, and whether a script had run before it."""
    started = []

    def node(program, role, prefix, downloader):
        (prefix / "bin").mkdir()
        for name in ("node", "npm"):
            (prefix / "bin" / name).symlink_to(shutil.which(name) or pytest.fail(f"Install {name}."))

    def unconfined(argv, readable, writable, network, environment, timeout):
        started.append((network, list(writable), any(downloader.layout.programs.glob("*/node_modules/app/ran"))))
        return commands.capture(argv, env=environment | {"HOME": str(downloader.code)})

    monkeypatch.setitem(artefacts._INSTALLERS, "conda-forge", node)  # noqa: SLF001
    monkeypatch.setattr(confined, "run", unconfined)
    monkeypatch.setattr(namespace_check, "fault", lambda: None)
    downloader.environment["NPM_CONFIG_REGISTRY"] = f"{mirror.url}/npm/"
    downloader.environment["npm_config_fetch_retries"] = "0"  # It would wait over two minutes for a better package.
    publish(mirror, "@a/word", {"index.js": "module.exports = 'first'"})
    return started


def publish_app(mirror, **more):
    usual = {"bin": {"app": "cli.js"}, "dependencies": {"@a/word": "^1"}, "scripts": {"postinstall": "touch ran"}}
    publish(mirror, "app", APP, **usual | more)


def install(downloader):
    program = Program("npm", "1.0.0", "bin/app", requirements=["app@1.0.0"])
    found, fetches = artefacts.locate(Service("app", "app", "", program, [[]]), downloader)
    for fetch in fetches:
        fetch.run()
    return found


def said(found):
    return subprocess.check_output([found.executable, "a b"], env={"PATH": "/nowhere"}, text=True).strip()


def test_the_first_install_decides_what_later_ones_get(sandboxes, mirror, new_mirror, downloader):
    publish_app(mirror)
    events = []
    with progress.listening(events.append):
        found = install(downloader)
    prefix = Path(found.folders[0])
    assert said(found) == "first a b"
    assert (sandboxes, (prefix / "node_modules/app/ran").exists()) == (
        [("none", [f"{prefix}/node_modules"], False)],
        True,
    )
    assert "Running the install scripts of app@1.0.0 in a sandbox" in [event.text for event in events]

    other = new_mirror()
    publish_app(other)
    archive = publish(other, "@a/word", {"index.js": "module.exports = 'swapped'"})
    publish(other, "@a/word", {"index.js": "module.exports = 'newer'"}, "1.1.0")
    downloader.environment["npm_config_registry"] = f"{other.url}/npm"
    artefacts.prune(downloader.layout, [])
    with pytest.raises(PaddockError, match=r"(?s)a package that has changed, delete it.*EINTEGRITY"):
        install(downloader)
    assert not prefix.exists()
    other.files[archive] = mirror.files[archive]
    assert said(install(downloader)) == "first a b"


def test_all_comes_through_the_relay_whose_token_is_not_kept(sandboxes, mirror, downloader, web):  # noqa: F811
    publish_app(mirror, bundleDependencies=["inner"])  # npm opens such a package while it chooses.
    downloader.web = web
    assert said(install(downloader)) == "first a b"
    assert {sent["User-Agent"] for _, _, sent in mirror.requests} == {"paddock"}
    kept = (path for path in downloader.layout.home.rglob("*") if path.is_file() and not path.is_symlink())
    assert [path for path in kept if web.relay.rpartition("/")[2].encode() in path.read_bytes()] == []


def test_an_offline_host_has_to_be_told_the_registry(sandboxes, downloader, web):  # noqa: F811
    downloader.web = web
    del downloader.environment["NPM_CONFIG_REGISTRY"]
    with pytest.raises(PaddockError, match="With paddock_offline, set NPM_CONFIG_REGISTRY"):
        install(downloader)


def test_a_package_for_another_system_that_the_mirror_lacks_is_passed_over(sandboxes, mirror, downloader):
    publish_app(mirror, optionalDependencies={"app-win32": "npm:app@1.0.0-win32"})
    assert said(install(downloader)) == "first a b"


def test_a_package_from_outside_the_registry_is_refused(sandboxes, mirror, downloader):
    publish_app(mirror, dependencies={"stray": mirror.url + publish(mirror, "stray")})
    with pytest.raises(PaddockError, match="needs stray, which is not in the registry"):
        install(downloader)


def test_a_lost_package_for_this_machine_is_not_passed_over(sandboxes, mirror, downloader):
    publish_app(mirror, optionalDependencies={"app-linux": "1.0.0", "app-darwin": "1.0.0"})
    publish(mirror, "app-darwin", **HERE | {"os": ["darwin"]})
    del mirror.files[publish(mirror, "app-linux", **HERE)]
    with pytest.raises(PaddockError, match=r"could not fetch or verify app-linux@1\.0\.0"):
        install(downloader)
    lock = next((downloader.layout.state / "locks").iterdir())
    lock.write_text(json.dumps([]))
    with pytest.raises(PaddockError, match=f"If {lock} is damaged"):
        install(downloader)


def test_a_failed_script_is_quoted(sandboxes, mirror, downloader):
    publish_app(mirror, scripts={"install": "echo no compiler >&2; exit 3"})
    with pytest.raises(PaddockError, match=r"(?s)An install script of app@1\.0\.0 failed.*no compiler"):
        install(downloader)
