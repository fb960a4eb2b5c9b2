#!/usr/bin/python
DOCUMENTATION = r"""
module: audit
short_description: See that the sandboxes of a host's Paddock services hold
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - Plants dummies outside each sandbox, looks for them from inside it, and clears them away.
  - Fails on an opening that no setting explains, and on a grant that does not work.
  - It changes nothing that lasts, and so runs in check mode too.
extends_documentation_fragment: paddock.stack.common
options:
  name:
    description: One service. If left out, all are audited.
    type: str
"""

EXAMPLES = r"""
- name: Audit every service
  paddock.stack.audit:

- name: Audit one, as root
  paddock.stack.audit:
    user: ai
    name: hermes
"""

RETURN = r"""
services:
  description: For each service, its C(name), whether it C(holds), and its C(checks), as C(paddock audit --json) has.
  returned: success
  type: list
  elements: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, installed_command
from ..module_utils.errors import PaddockError
from ..module_utils.layout import Layout


def run(name: str, layout: Layout) -> dict[str, Any]:
    services = installed_command.paddock(layout, "audit", "audit", *(["--", name] if name else []))["services"]
    failures = [
        f"{service['name']}: {check['verdict']}: {check['check']} {check['detail'] or ''}".rstrip()
        for service in services
        for check in service["checks"]
        if check["verdict"] in ("open", "broken")
    ]
    if failures:
        raise PaddockError("\n".join(["The audit failed.", *failures]))
    return {"changed": False, "services": services}


def main() -> None:
    module = AnsibleModule(argument_spec={"user": {"type": "str"}, "name": {"type": "str"}}, supports_check_mode=True)
    entry.finish_as_owner(module, lambda layout: run(module.params["name"] or "", layout))


if __name__ == "__main__":
    main()
