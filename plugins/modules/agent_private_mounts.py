#!/usr/bin/python
DOCUMENTATION = r"""
module: agent_private_mounts
short_description: Make and vet folders of ~/agent-private, and say how to mount them
version_added: 0.1.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Creates the listed folders, and refuses a name that leaves C(~/agent-private) or passes through a symbolic link.
  - This is the code that every service runs when it starts. Use it for units and sandboxes of your own.
extends_documentation_fragment: paddock.stack.common
options:
  mounts:
    description:
      - Folder names, as a list or as one string in the syntax of C(AGENT_PRIVATE_MOUNTS).
      - A name that ends in C(:ro) is read-only.
    type: raw
    required: true
"""

EXAMPLES = r"""
- name: Prepare two folders
  paddock.stack.agent_private_mounts:
    mounts: health 'my diary':ro
  register: private
"""

RETURN = r"""
mounts:
  description: The C(path) of each folder, and whether it is C(writable).
  returned: success
  type: list
  elements: dict
created:
  description: The folders that were missing.
  returned: success
  type: list
  elements: str
bind_paths:
  description: Lines for a systemd user unit.
  returned: success
  type: list
  elements: str
  sample: ['BindPaths="-%h/agent-private/health"']
bwrap_args:
  description: Arguments for bwrap.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, standalone


def main() -> None:
    options = {"user": {"type": "str"}, "mounts": {"type": "raw", "required": True}}
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    entry.finish_as_owner(module, lambda at: standalone.private_mounts(module.params, at, check=module.check_mode))


if __name__ == "__main__":
    main()
