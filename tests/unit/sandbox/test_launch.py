"""What a sandbox is given: its namespaces, its mounts, and nothing else of the host's."""

import dataclasses
import os

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.layout import INSIDE_CODE, INSIDE_GRANTS
from plugins.module_utils.model.mounts import Mount
from plugins.module_utils.sandbox import folders, launch
from plugins.module_utils.system.info import System
from tests.support.services import assistant, server, wired


def build(layout, service=None, contents=None, system=None, **changes):
    runnable = dataclasses.replace(wired(service or assistant(), layout)[0], **changes)
    return launch.build(runnable, contents or launch.Contents(), layout, system or System())


def test_only_the_hosts_network_is_ever_shared_and_only_on_request(layout):
    for network, shared in (("none", []), ("internet", []), ("allowlist", []), ("host", ["--share-net"])):
        base = build(layout, assistant(network=network))["base"]
        assert {"--unshare-all", "--unshare-user"} <= set(base)
        assert [word for word in base if word.startswith(("--share", "--cap-add"))] == shared


@pytest.mark.parametrize("sysctls", [True, False])
def test_strict_forbids_inner_sandboxes_one_way_or_the_other(layout, sysctls):
    for profile, ways in (("strict", (sysctls, not sysctls)), ("relaxed", (False, False))):
        plan = build(layout, system=System(writable_sysctls=sysctls), profile=profile)
        assert ("--disable-userns" in plan["base"], bool(plan["seccomp"])) == ways


def test_the_system_is_read_only_and_has_no_private_folder(layout):
    plan = build(layout)
    binds = {(word, plan["base"][at + 1]) for at, word in enumerate(plan["base"]) if "bind" in word}
    assert {option for option, _ in binds} == {"--ro-bind", "--ro-bind-try"}
    for private in ("/etc/shadow", "/etc/ssl/private", "/etc/pki/tls/private", "/home", "/run", "/var", layout.home):
        assert [path for _, path in binds if os.path.commonpath([path, private]) == path] == []
    assert plan["tail"][:2] == ["--remount-ro", "/"]


def test_a_service_writes_only_its_own_folders_and_has_only_its_own_grants(layout):
    assert [mount[:3] for mount in build(layout, read_only=["/opt/program"])["mounts"]] == sorted(
        [
            ("--ro-bind", "/opt/program", "/opt/program"),
            ("--ro-bind", str(layout.code), INSIDE_CODE),
            ("--ro-bind", str(layout.all_grants / "bot/chat"), f"{INSIDE_GRANTS}/chat"),
            *(("--bind", str(path), str(path)) for path in (layout.data_home("bot"), layout.shared)),
        ],
        key=lambda mount: mount[2].split("/"),
    )
    assert str(layout.shared) not in [target for _, _, target, _ in build(layout, server(name="other"))["mounts"]]


def test_a_listed_folder_has_its_mode_and_identity_and_never_makes_a_program_writable(layout):
    listed = {Mount("/srv/a/b", False): (1, 2), Mount("/srv/a", True): (1, 3), Mount("/srv/program", True): (1, 4)}
    mounts = build(layout, contents=launch.Contents(listed=listed), read_only=["/srv/program"])["mounts"]
    assert [(option, target, identity) for option, _, target, identity in mounts if target.startswith("/srv/")] == [
        ("--bind", "/srv/a", (1, 3)),
        ("--ro-bind", "/srv/a/b", (1, 2)),
        ("--ro-bind", "/srv/program", None),
    ]


def test_secrets_reach_the_program_and_not_bwraps_arguments(layout):
    plan = build(layout, contents=launch.Contents({"TOKEN": "sesame"}))
    assert [part for part in plan if "sesame" in str(plan[part])] == ["inside"]


def test_a_private_folder_is_made_closed_and_never_through_a_link(layout):
    identity = folders.make_private(Mount("diary/old", True), layout, "here")
    status = (layout.private / "diary/old").stat()
    assert (identity, status.st_mode & 0o777) == ((status.st_dev, status.st_ino), 0o700)
    (layout.private / "diary/link").symlink_to(layout.home)
    with pytest.raises(PaddockError, match="is a symbolic link"):
        folders.make_private(Mount("diary/link/new", True), layout, "here")
    assert not (layout.home / "new").exists()
