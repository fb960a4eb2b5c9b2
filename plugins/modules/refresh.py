#!/usr/bin/python
DOCUMENTATION = r"""
module: refresh
short_description: Reconcile a host that has been deployed before, quickly
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Does what M(paddock.stack.reconcile) does, with the code and the descriptions that the host has kept.
  - It declines if the host lacks something, has another version of Paddock, or needs a download.
  - It also declines roles from outside the collection, and an account that is neither root nor the owner.
extends_documentation_fragment: paddock.stack.common
options:
  roles:
    description: The service roles to deploy.
    type: list
    elements: str
    default: []
  complete:
    description: Whether these are meant to be all of the host's services.
    type: bool
    default: false
  offer:
    description: What the controller tells the host. The action fills this in.
    type: json
"""

EXAMPLES = r"""
- name: Try a refresh
  paddock.stack.refresh:
    roles: [local_llm, nanobot]
  register: quick

- name: Reconcile in full if it was declined
  paddock.stack.reconcile:
    roles: [local_llm, nanobot]
  when: not quick.done
"""

RETURN = r"""
done:
  description: Whether it reconciled the host. If so, the result has all that M(paddock.stack.reconcile) returns.
  returned: success
  type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, handover


def main() -> None:
    options = {
        "user": {"type": "str"},
        "roles": {"type": "list", "elements": "str", "default": []},
        "complete": {"type": "bool", "default": False},
        "offer": {"type": "json", "no_log": True},
    }
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    entry.finish(module, lambda: handover.refresh(module.params["user"], module.params["offer"]))


if __name__ == "__main__":
    main()
