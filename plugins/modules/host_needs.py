#!/usr/bin/python
DOCUMENTATION = r"""
module: host_needs
short_description: Find out, without root, what a host lacks for Paddock
version_added: 0.1.0
author: Paddock maintainers (!UNKNOWN)
description:
  - The C(host) role acts on this report, and so asks for root only when something is missing.
  - The module never changes anything. In check mode it reports a change, and a diff, for what the role would do.
extends_documentation_fragment: paddock.stack.common
options:
  models_dir:
    description: The folder for downloaded models. If empty, the one that the host has, or else the default.
    type: str
    default: /data/public/machine-learning
  packages:
    description: Packages that the services need on top of Paddock's own, by their Debian names.
    type: list
    elements: str
    default: []
  inference:
    description: What each inference service may run on, as M(paddock.stack.settings) returns it.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: See what the host lacks
  paddock.stack.host_needs:
    user: ai
  register: survey
"""

RETURN = r"""
needs:
  description:
    - The missing C(packages), C(groups) and C(folders).
    - Whether the C(account), C(lingering), an C(apparmor) profile, a C(fresh_manager) or the C(nvidia) unit is needed.
  returned: success
  type: dict
steps:
  description: The same, as sentences. It is empty when the host is ready.
  returned: success
  type: list
  elements: str
owner:
  description: The owning account.
  returned: success
  type: str
home:
  description: Its home directory.
  returned: success
  type: str
package_manager:
  description: V(apt), V(dnf) or V(pacman).
  returned: success
  type: str
new_squid:
  description: Whether installing the packages would bring a system-wide Squid that nobody asked for.
  returned: success
  type: bool
new_haproxy:
  description: Whether installing the packages would bring a system-wide HAProxy service that the host has not had.
  returned: success
  type: bool
is_root:
  description: Whether the module ran as root.
  returned: success
  type: bool
become:
  description: Whether the connecting account is neither root nor the owner.
  returned: success
  type: bool
needs_password:
  description: Whether root is needed, and sudo would ask for a password.
  returned: success
  type: bool
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bridge import entry, needs
from ..module_utils.model import schema
from ..module_utils.model.inference import Inference


def run(module: AnsibleModule) -> dict[str, Any]:
    options = module.params
    inferences = schema.load(list[Inference], options["inference"], "inference")
    found = needs.survey(options["user"], options["models_dir"], options["packages"], inferences)
    diff = {"prepared": "".join(f"plan: {step}\n" for step in found["steps"])}
    return {**found, "changed": module.check_mode and bool(found["steps"]), "diff": diff}


def main() -> None:
    options = {
        "user": {"type": "str"},
        "models_dir": {"type": "str", "default": "/data/public/machine-learning"},
        "packages": {"type": "list", "elements": "str", "default": []},
        "inference": {"type": "list", "elements": "dict", "default": []},
    }
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    entry.finish(module, lambda: run(module))


if __name__ == "__main__":
    main()
