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
        description: The account that owns the services, created if missing. Empty means the connecting one.
        type: str
        default: ""
      paddock_models_dir:
        description: The folder for downloaded models.
        type: str
        default: /data/public/machine-learning
      paddock_download_env:
        description: For downloads only, as with https_proxy, HF_TOKEN, GITHUB_TOKEN, PIP_INDEX_URL, UV_DEFAULT_INDEX.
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
      paddock_llama_flavours:
        description: "By back end, the part of a llama.cpp archive's name that says what it is for: {cuda: cuda-13.5}."
        type: dict
        default: {}
      paddock_reserve_mb:
        description: MiB of main memory that the plan leaves free. auto is an eighth, and from 1 to 4 GiB.
        type: raw
        default: auto
      paddock_gpu_reserve_mb:
        description: MiB of each card's memory that the plan leaves to the desktop.
        type: int
        default: 1024
      paddock_gpu_memory_mb:
        description: By PCI address, the MiB of a card whose driver does not tell.
        type: dict
        default: {}
      paddock_apis:
        description: By name, APIs with a url and a key, and if need be a header and a prefix. Grant them with ROLE_apis.
        type: dict
        no_log: true
        default: {}
      paddock_egress_proxy:
        description: The URL of a proxy that the assistants' traffic has to go through, with any name and password.
        type: str
        no_log: true
        default: ""
      paddock_allowed_hosts:
        description: Names beside localhost under which the inference ports may be called, as by a reverse proxy.
        type: list
        elements: str
        default: []
      paddock_allowed_origins:
        description: Origins of web pages and apps, beside those on loopback, that may call the inference ports.
        type: list
        elements: str
        default: []
      paddock_replan:
        description: Whether to choose again whatever is auto. Give it for one run, with -e.
        type: bool
        default: false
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
  verify:
    short_description: Audit the sandboxes of a host
    description: Fails on an opening that no setting explains.
    options: {}
