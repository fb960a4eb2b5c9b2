"""What the tests of backups on a stand-in host share."""

import json

from plugins.module_utils import files
from plugins.module_utils.model.host import Backup, Host

PASSWORD = "a long password"


def settings(host, name="desk", **more):
    return Host(name, backup=Backup(str(host.folder / "backups"), PASSWORD, **more))


def places(host):
    layout = host.layout
    homes = {name: layout.data_home(name) / "memory" for name in ("bot", "web")}
    return homes | {
        "shared": layout.shared / "letter",
        "private": layout.private / "diary",
        "env": layout.env_file("bot"),
    }


def write(host, word):
    for path in places(host).values():
        files.write(path, f"WORD={word}".encode())


def read(host):
    return {name: (files.read(path) or b"").decode().removeprefix("WORD=") for name, path in places(host).items()}


def listed(host):
    return json.loads(host.paddock("backup", "--list", "--json")[1])["backups"]


def move_to_disk(host, name):
    """Make a data home a link to another disk, and return the disk."""
    disk, home = host.folder / "disk", host.layout.data_home(name)
    disk.mkdir(exist_ok=True)
    home.rename(disk / name)
    home.symlink_to(disk / name)
    host.systemd.systemctl(["restart", f"{name}.service"])
    return disk
