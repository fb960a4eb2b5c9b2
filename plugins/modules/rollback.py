#!/usr/bin/python
DOCUMENTATION = r"""
module: rollback
short_description: Take a Paddock service back to an earlier release
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Brings back its program, config and unit and, if the program differs, the data as that program left it.
  - The present data is set aside. A host that does not have the service is left alone, with a warning.
  - Without O(release), a second call goes forward again.
extends_documentation_fragment: paddock.stack.common
options:
  name:
    description: The service.
    type: str
    required: true
  release:
    description: Its number in C(paddock history). If left out, the one before the present.
    type: int
  keep_data:
    description: Whether the old program gets today's data.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Undo the last change to NanoBot
  paddock.stack.rollback:
    name: nanobot
"""

RETURN = r"""
release:
  description: The release that it went back to.
  returned: changed
  type: int
settings:
  description: Each setting that changes, with both of its values. Secrets are hidden.
  returned: changed
  type: list
  elements: str
aside:
  description: Where the data that was there before now lies.
  returned: changed
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, installed_command
from ..module_utils.layout import Layout
from ..module_utils.state.store import Store


def run(module: AnsibleModule, layout: Layout) -> dict[str, Any]:
    name, release = module.params["name"], module.params["release"]
    if not any(name in (service.name, service.role, service.unit) for service in Store(layout).present()):
        return {"changed": False, "notes": [f"This host has no service called {name}."]}
    words = ["--dry-run"] * module.check_mode + ["--keep-data"] * module.params["keep_data"]
    return installed_command.paddock(
        layout, "backup", "rollback", *words, *([f"--to={release}"] if release else []), "--", name
    )


def main() -> None:
    options = {
        "user": {"type": "str"},
        "name": {"type": "str", "required": True},
        "release": {"type": "int"},
        "keep_data": {"type": "bool", "default": False},
    }
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    entry.finish_as_owner(module, lambda layout: run(module, layout))


if __name__ == "__main__":
    main()
