"""What each kind of repository needs of the host, and so has to be shown to a confined restic."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..layout import Layout
from ..model.host import Backup

# By the start of the address.
_READ = {
    "sftp": ("~/.ssh", "/etc/passwd", "/etc/ssh/ssh_known_hosts"),
    "s3": ("~/.aws",),
    "gs": ("~/.config/gcloud",),
}
_WRITTEN = {"rclone": ("~/.config/rclone",)}  # It renews its tokens there.
# For names such as nas.local.
_RESOLVERS = ("/run/avahi-daemon/socket", "/run/systemd/resolve/io.systemd.Resolve")


def readable(settings: Backup, layout: Layout) -> dict[str, Path]:
    kind, _colon, rest = settings.repository.partition(":")
    paths = [layout.expand(path) for path in (*_READ.get(kind, ()), *_RESOLVERS)]
    paths += [Path(rest.removeprefix("http+unix://").partition(":")[0])] if rest.startswith("http+unix://") else []
    named = (part for value in settings.env.values() for part in (value, *value.split(",")))
    paths += [Path(part) for part in named if os.path.isabs(part) and os.path.isfile(part)]
    paths += [target for folder in paths if os.path.isdir(folder) for target in _link_targets(folder)]
    return {str(path): path for path in paths if os.path.exists(path)}


def writable(settings: Backup, layout: Layout) -> dict[str, Path]:
    named = (*_WRITTEN.get(settings.repository.partition(":")[0], ()), settings.folder)
    return {str(path): path for path in map(layout.expand, filter(None, named)) if path.exists()}


def _link_targets(folder: Path) -> Iterator[Path]:
    """List where the links in a folder lead out of it. People keep such files with their dotfiles."""
    for link in (path for path in folder.iterdir() if path.is_symlink()):
        if not (target := Path(os.path.normpath(folder / link.readlink()))).is_relative_to(folder):
            yield target
