#!/usr/bin/python
"""See that the sandboxes of a host hold."""

from __future__ import annotations

DOCUMENTATION = r"""
module: audit
short_description: See that the sandboxes of a host's Paddock services hold
version_added: 0.2.0
author: Paddock maintainers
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

import json
import subprocess
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import entry
from ..module_utils.errors import PaddockError
from ..module_utils.host import account
from ..module_utils.layout import Layout


def run(name: str | None, layout: Layout) -> dict[str, Any]:
    """By the host's own copy of Paddock, which is the one that made its sandboxes."""
    if not (layout.code / "paddock/audit").is_dir():
        raise PaddockError(f"{layout.user} has no Paddock with an audit on this host. Run site.yml first.")
    argv = [str(layout.commands / "paddock"), "audit", "--json", *(["--", name] if name else [])]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise PaddockError(done.stderr.strip())
    services = json.loads(done.stdout)["services"]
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
    user, name = module.params["user"], module.params["name"]
    entry.finish(module, lambda: account.as_owner(user, lambda layout: run(name, layout), check=module.check_mode))


if __name__ == "__main__":
    main()
