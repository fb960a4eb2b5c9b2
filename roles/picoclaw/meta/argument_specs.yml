---
argument_specs:
  main:
    short_description: Run the PicoClaw assistant on the local services
    description: List it in paddock_services, or use it alone. See docs/assistants/picoclaw.md.
    options:
      picoclaw_state:
        description: Whether PicoClaw runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      picoclaw_version:
        description: The version of the release on GitHub.
        type: str
        default: "0.2.9"
      picoclaw_sha256:
        description: The SHA-256 of the release archive. Empty means the one that its makers publish.
        type: str
        default: ""
      picoclaw_binary:
        description: The path of your own picoclaw on the host, with picoclaw-launcher beside it.
        type: str
        default: ""
      picoclaw_port:
        description: The port of the gateway, on 127.0.0.1.
        type: int
        default: 18790
      picoclaw_env:
        description: Environment variables for PicoClaw.
        type: dict
        default: {}
      picoclaw_secrets:
        description: Like picoclaw_env, but never shown. PICOCLAW_CHANNELS_PICO_TOKEN here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      picoclaw_extra_args:
        description: More arguments for `picoclaw gateway`.
        type: list
        elements: str
        default: []
      picoclaw_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: relaxed
      picoclaw_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      picoclaw_ui:
        description: Whether to serve the launcher's web interface.
        type: bool
        default: true
      picoclaw_ui_port:
        description: The port of the web interface, on 127.0.0.1.
        type: int
        default: 18800
      picoclaw_config:
        description: Settings to merge over the generated config.json.
        type: dict
        no_log: true
        default: {}
      picoclaw_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      picoclaw_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      picoclaw_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      picoclaw_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      picoclaw_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      picoclaw_timeout:
        description: Seconds to wait for the model. `paddock calibrate` finds the right number.
        type: int
        default: 900
      picoclaw_peers:
        description: Other assistants whose APIs PicoClaw may use.
        type: list
        elements: str
        default: []
