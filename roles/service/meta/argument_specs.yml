---
argument_specs:
  main:
    short_description: Deploy service roles to a host
    description: Checks the variables, prepares the host, and reconciles all of the services in one call.
    options:
      service_roles:
        description: The service roles to deploy. A service role passes its own name.
        type: list
        elements: str
        default: "{{ paddock_services }}"
      service_complete:
        description: Whether to report services that the host has and that are not among these.
        type: bool
        default: true
      paddock_services:
        description: The host's service roles.
        type: list
        elements: str
        default: []
      paddock_user:
        description: The unprivileged account that owns the services, created if missing. Empty means the connecting one.
        type: str
        default: ""
      paddock_models_dir:
        description: The folder for downloaded models.
        type: str
        default: /data/public/machine-learning
      paddock_download_env:
        description: For downloads only, such as https_proxy, HF_TOKEN, GITHUB_TOKEN, PIP_INDEX_URL and UV_DEFAULT_INDEX.
        type: dict
        no_log: true
        default: {}
      paddock_hub_url:
        description: Hugging Face, or a mirror of it.
        type: str
        default: https://huggingface.co
      paddock_github_url:
        description: GitHub, or a mirror of its release files.
        type: str
        default: https://github.com
      paddock_github_api_url:
        description: GitHub's API, which gives the digests of release files.
        type: str
        default: https://api.github.com
      paddock_conda_channel:
        description: The name or address of conda-forge, or of a mirror of it.
        type: str
        default: conda-forge
      paddock_uninstall:
        description: What the uninstall playbook removes. If this and paddock_purge are empty, it removes all.
        type: list
        elements: str
        default: []
      paddock_purge:
        description: The services whose data, tokens and settings the uninstall playbook deletes for good.
        type: list
        elements: str
        default: []
  uninstall:
    short_description: Remove services from a host
    description: Removes those in paddock_uninstall, and deletes the data of those in paddock_purge.
    options: {}
