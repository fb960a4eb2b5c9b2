#!/usr/bin/python
DOCUMENTATION = r"""
module: backup
short_description: Back up the data of a host's Paddock services
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Uses the repository and the password that the last deployment stored on the host.
  - The assistants, Signal and the database are stopped while the last changes are read.
extends_documentation_fragment: paddock.stack.common
"""

EXAMPLES = r"""
- name: Back up
  paddock.stack.backup:
"""

RETURN = r"""
snapshot:
  description: The id of restic's snapshot.
  returned: success, and not in check mode
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, installed_command


def main() -> None:
    module = AnsibleModule(argument_spec={"user": {"type": "str"}}, supports_check_mode=True)
    entry.finish_as_owner(
        module, lambda at: {"changed": True} if module.check_mode else installed_command.paddock(at, "backup", "backup")
    )


if __name__ == "__main__":
    main()
