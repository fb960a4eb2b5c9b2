#!/usr/bin/python
DOCUMENTATION = r"""
module: pool_member
short_description: Make a host ready to join its Paddock pool
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Gives the host a certificate authority of its own, if it has none, and reports what the others have to know.
  - Register the result as C(__paddock_member), where M(paddock.stack.reconcile) looks for it.
extends_documentation_fragment: paddock.stack.common
options:
  host:
    description: The host's own settings. The action fills this in from the C(paddock_) variables.
    type: json
"""

EXAMPLES = r"""
- name: Prepare the host to join its pool
  paddock.stack.pool_member:
  register: __paddock_member
"""

RETURN = r"""
member:
  description: Its C(address), C(port), the certificate of its C(authority), and what it C(serves). None is secret.
  returned: success
  type: dict
"""

import json

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry
from ..module_utils.deploy import membership
from ..module_utils.model import schema
from ..module_utils.model.host import Host


def main() -> None:
    module = AnsibleModule(argument_spec={"user": {"type": "str"}, "host": {"type": "json"}}, supports_check_mode=True)
    host, check = json.loads(module.params["host"] or "{}"), module.check_mode
    entry.finish_as_owner(module, lambda at: membership.join(schema.load(Host, host, "host"), at, check=check))


if __name__ == "__main__":
    main()
