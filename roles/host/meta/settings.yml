---
summary: Prepare a host for Paddock's services
description: >-
  It provides packages, the account paddock_user, lingering, paddock_models_dir, ~/agent-shared and ~/agent-private.
  It is the only role that uses root, and does so only when one of these is missing.
page: installing.md
example:
  vars:
    host_packages: [git]
options:
  packages:
    description: Packages to install on top of Paddock's own, by their Debian names.
    type: list
    elements: str
    default: []
  inference:
    description: What inference may run on beside the services' own, which decides drivers and groups.
    type: list
    elements: dict
    default: []
