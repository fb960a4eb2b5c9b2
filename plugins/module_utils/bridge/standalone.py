"""The sandbox's parts on their own, for programs that Paddock does not run itself."""

from typing import Any

from .. import files
from ..errors import PaddockError
from ..layout import Layout
from ..model import mounts, text
from ..model.description import Network, Profile
from ..model.mounts import Mount
from ..render import bwrap_args, units
from ..sandbox import folders
from ..state.changes import Changes, File
from ..system.info import System


def private_mounts(options: dict[str, Any], layout: Layout, *, check: bool) -> dict[str, Any]:
    listed = mounts.private(_entries(options, "mounts"), "mounts")
    missing = folders.missing_private(listed, layout, "mounts")
    for mount in [] if check else missing:
        folders.make_private(mount, layout, "mounts")
    placed = [folders.private_path(mount, layout) for mount in listed]
    created = [folders.private_path(mount, layout).path for mount in missing]
    return {
        "changed": bool(created),
        "created": created,
        "mounts": [{"path": mount.path, "writable": mount.writable} for mount in placed],
        "bind_paths": [f"{key}={value}" for key, value in units.binds(placed, layout)],
        "bwrap_args": bwrap_args.binds(placed),
        "diff": {"before": "", "after": "".join(f"{path}/\n" for path in created)},
    }


def bwrap_profile(options: dict[str, Any], layout: Layout, *, check: bool) -> dict[str, Any]:
    name: str = options["name"]
    kind: Profile = options["profile"]
    network: Network = options["network"]
    text.check_name(name, "name")
    private = mounts.private(_entries(options, "private_mounts"), "private_mounts")
    missing = folders.missing_private(private, layout, "private_mounts")
    own = bwrap_args.own_folders(name, layout, shared=options["shared"])
    given = mounts.extra(_entries(options, "extra_mounts"), "extra_mounts")
    extra = [folders.vet_extra(mount, layout, "extra_mounts")[0] for mount in given]
    listed: list[Mount] = [*own, *extra, *(folders.private_path(mount, layout) for mount in private)]
    arguments = bwrap_args.base(kind, network, name) + bwrap_args.binds(sorted(listed, key=lambda m: m.path.split("/")))
    arguments += [*bwrap_args.seal(own[0].path), "--new-session", "--clearenv", "--setenv", "HOME", own[0].path]
    arguments += ["--setenv", "PATH", "/usr/local/bin:/usr/bin:/bin"]

    changes = Changes()
    if options["path"]:
        mounts.check_path(options["path"], "path")
        content = File("".join(f"{word}\0" for word in arguments).encode())
        changes.want(layout.expand(options["path"]), content, lambda words: words.replace("\0", "\n"))
    new = [path for mount in own if not (path := layout.expand(mount.path)).exists()]
    if not check:
        for path in new:
            files.make_folder(path)
        for mount in missing:
            folders.make_private(mount, layout, "private_mounts")
        changes.apply()
    created = [*map(str, new), *(folders.private_path(mount, layout).path for mount in missing)]
    return {
        "changed": bool(created or changes.pending),
        "created": created,
        "bwrap": System.detect().bwrap,
        "args": arguments,
        "diff": [*changes.diffs([]), {"before": "", "after": "".join(f"{path}/\n" for path in created)}],
    }


def _entries(options: dict[str, Any], name: str) -> list[str]:
    value = options[name] or []
    if isinstance(value, str):
        return mounts.split(value, name)
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise PaddockError(f"{name} must be text or a list of texts. Put each name in quotes.")
    return value
