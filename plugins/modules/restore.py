#!/usr/bin/python
DOCUMENTATION = r"""
module: restore
short_description: Bring back a backup of Paddock's services
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Replaces data homes, tokens and the user's files, and restarts the services that have them.
  - What was there is set aside, and comes back if a service does not start.
extends_documentation_fragment: paddock.stack.common
options:
  names:
    description: The services to restore, and V(agent-shared) or V(agent-private). If empty, all that the backup has.
    type: list
    elements: str
    default: []
  source:
    description: The host whose backup it is, by its name in the inventory. If empty, this one.
    type: str
    default: ""
  snapshot:
    description: The backup's id. If empty, that host's latest.
    type: str
    default: ""
"""

EXAMPLES = r"""
- name: Move NanoBot here
  paddock.stack.restore:
    names: [nanobot]
    source: oldhost
"""

RETURN = r"""
snapshot:
  description: The id of the backup that was used.
  returned: success
  type: str
aside:
  description: Where the data that was there before now lies.
  returned: changed
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, installed_command


def main() -> None:
    options = {
        "user": {"type": "str"},
        "names": {"type": "list", "elements": "str", "default": []},
        "source": {"type": "str", "default": ""},
        "snapshot": {"type": "str", "default": ""},
    }
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    given = module.params
    words = [f"--from={given['source']}", f"--snapshot={given['snapshot']}", *["--dry-run"] * module.check_mode]
    words += ["--", *given["names"]] if given["names"] else []
    entry.finish_as_owner(module, lambda layout: installed_command.paddock(layout, "backup", "restore", *words))


if __name__ == "__main__":
    main()
