"""`<name>-ctl url`: where a service is, how to log in, and how to reach it from another machine."""

from __future__ import annotations

import os
import shlex
from typing import Any

from ..model.assistant import Door
from ..model.description import Service
from ..state import environments
from ..state.store import Store
from . import output


def show(name: str, stored: Store, *, reveal: bool, as_json: bool) -> int:
    service = stored.description(name)
    environment = environments.full_environment(stored.runnable(name), stored) if reveal else {}
    doors = service.doors or [Door(port, port, path="/v1" if service.inference else "/") for port in service.ports]
    rows = [_row(door, service, environment, stored) for door in doors]
    ports = dict.fromkeys(number for door in doors if (number := service.ports[door.port].number))
    forwards = [word for port in ports for word in ("-L", f"{port}:127.0.0.1:{port}")]
    tunnel = shlex.join(["ssh", "-N", *forwards, f"{stored.layout.user}@{os.uname().nodename}"]) if ports else None
    if as_json:
        output.print_json({"name": service.name, "addresses": rows, "tunnel": tunnel})
        return 0
    for row in rows:
        print(f"{row['what']}: {row['url']}")
        if row["login"]:
            print(f"  {row['login']}")
        if row["variable"]:
            hint = f"shown by {service.command} url --reveal"
            print(f"  {row['variable']}: {output.printable(row['secret']) if reveal else hint}")
    if tunnel:
        print(f"From another machine, run this there, and then use the same addresses:\n  {tunnel}")
    return 0


def _row(door: Door, service: Service, environment: dict[str, str], stored: Store) -> dict[str, Any]:
    number = service.ports[door.port].number
    socket = stored.layout.port_socket(service.name, door.port)
    return {
        "what": door.what,
        "url": f"{door.scheme}://127.0.0.1:{number}{door.path}" if number else f"unix:{socket}",
        "login": door.login or None,
        "variable": door.token or None,
        "secret": environment.get(door.token),
    }
