#!/usr/bin/python
DOCUMENTATION = r"""
module: bwrap_profile
short_description: Build the bubblewrap profile that Paddock's services run under
version_added: 0.1.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Returns the arguments, creates the folders that they mount, and can save them for C(bwrap --args).
  - The profile is the services' own, less their unit's system call filter and their grants.
  - Folders are vetted when the module runs. C(paddock sandbox) vets them at every start, and adds the filter.
extends_documentation_fragment: paddock.stack.common
options:
  name:
    description: The sandbox's name. Its home is C(~/.local/sandbox/NAME).
    type: str
    required: true
  profile:
    description: V(strict) forbids sandboxes inside this one, and V(relaxed) allows them.
    type: str
    choices: [strict, relaxed]
    default: strict
  network:
    description: V(none) gives the sandbox a loopback of its own and nothing else. V(host) shares the host's network.
    type: str
    choices: [none, host]
    default: none
  shared:
    description: Whether to mount C(~/agent-shared).
    type: bool
    default: true
  private_mounts:
    description: Folders of C(~/agent-private), as for M(paddock.stack.agent_private_mounts).
    type: raw
  extra_mounts:
    description: Other folders, as a list or one string. They are read-only unless they end in C(:rw).
    type: raw
  path:
    description: A file to save the arguments in, each ended by a NUL byte.
    type: str
"""

EXAMPLES = r"""
- name: Save a profile, for `bwrap --args 3 COMMAND 3< ~/notes.bwrap`
  paddock.stack.bwrap_profile:
    name: notes
    private_mounts: [diary:ro]
    path: ~/notes.bwrap
"""

RETURN = r"""
bwrap:
  description: The bwrap program to use on this host.
  returned: success
  type: str
args:
  description: Its arguments, up to the command.
  returned: success
  type: list
  elements: str
created:
  description: The folders that were missing.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, standalone


def main() -> None:
    options = {
        "user": {"type": "str"},
        "name": {"type": "str", "required": True},
        "profile": {"type": "str", "choices": ["strict", "relaxed"], "default": "strict"},
        "network": {"type": "str", "choices": ["none", "host"], "default": "none"},
        "shared": {"type": "bool", "default": True},
        "private_mounts": {"type": "raw"},
        "extra_mounts": {"type": "raw"},
        "path": {"type": "str"},
    }
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    entry.finish_as_owner(module, lambda at: standalone.bwrap_profile(module.params, at, check=module.check_mode))


if __name__ == "__main__":
    main()
