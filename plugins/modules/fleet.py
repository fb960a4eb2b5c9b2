#!/usr/bin/python
DOCUMENTATION = r"""
module: fleet
short_description: Order a rolling Paddock deployment, and report on it
version_added: 0.2.0
author: Paddock maintainers (!UNKNOWN)
description:
  - It runs on the controller, once for a play.
extends_documentation_fragment: paddock.stack.common.read_only
options:
  step:
    description: V(order) puts the hosts that answer into batches. V(report) gives the result of each.
    type: str
    choices: [order, report]
    required: true
"""

EXAMPLES = r"""
- name: Put the hosts in order
  paddock.stack.fleet:
    step: order
  run_once: true
"""

RETURN = r"""
hosts:
  description: The hosts in their order. C(sizes) has the size of each batch, and C(before) the hosts before a host's.
  returned: for order
  type: list
  elements: str
table:
  description: A line for each host.
  returned: for report
  type: list
  elements: str
"""
