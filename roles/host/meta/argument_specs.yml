---
argument_specs:
  main:
    short_description: Prepare a host for Paddock's services
    description:
      - Provides packages, the account paddock_user, lingering, paddock_models_dir, ~/agent-shared and ~/agent-private.
      - It is the only role that uses root, and does so only when one of these is missing.
    options:
      host_packages:
        description: Packages to install on top of Paddock's own, by their Debian names.
        type: list
        elements: str
        default: []
      host_inference:
        description: What the inference services may run on, which decides drivers and groups. Service roles set this.
        type: list
        elements: dict
        default: []
