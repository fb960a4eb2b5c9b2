#!/usr/bin/python
DOCUMENTATION = r"""
module: settings
short_description: Check a host's Paddock variables on the controller
version_added: 0.1.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Refuses unknown and misspelt variables, values of the wrong kind, and services that clash with each other.
  - It does not contact the host, and returns no secret.
options:
  roles:
    description: The service roles whose variables and descriptions are to be checked.
    type: raw
  complete:
    description: Whether the C(paddock_) variables are all of the host's settings. If not, one may lack another.
    type: bool
    default: true
extends_documentation_fragment: paddock.stack.common.read_only
"""

EXAMPLES = r"""
- name: Check the inventory
  paddock.stack.settings:
    roles: "{{ paddock_services }}"
"""

RETURN = r"""
packages:
  description: The distribution packages that the services need.
  returned: success
  type: list
  elements: str
inference:
  description: What each inference service may run on, for M(paddock.stack.host_needs).
  returned: success
  type: list
  elements: dict
host:
  description: The variables of the C(host) role.
  returned: success
  type: dict
user:
  description: The value of C(paddock_user).
  returned: success
  type: str
models_dir:
  description: The value of C(paddock_models_dir). Empty if it is not set and O(complete) is false.
  returned: success
  type: str
remove:
  description: The value of C(paddock_uninstall), as a list.
  returned: success
  type: list
  elements: str
purge:
  description: The value of C(paddock_purge), as a list.
  returned: success
  type: list
  elements: str
become:
  description: Whether the play already escalates privileges.
  returned: success
  type: bool
has_password:
  description: Whether Ansible has been given a password for becoming root.
  returned: success
  type: bool
"""
