#!/usr/bin/python
DOCUMENTATION = r"""
module: relayed_apt
short_description: Run apt with the controller fetching for it
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Takes the options of M(ansible.builtin.apt), and runs that.
  - With C(paddock_offline), apt's requests go back through the SSH connection to the controller's cache.
"""

EXAMPLES = r"""
- name: Install restic on a host that may have no route out
  paddock.stack.relayed_apt:
    name: restic
    update_cache: true
"""

RETURN = r""""""
