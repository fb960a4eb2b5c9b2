---
argument_specs:
  main:
    short_description: Run the IronClaw assistant on the local chat model
    description: List it in paddock_services, or use it alone. See docs/assistants/ironclaw.md.
    options:
      ironclaw_state:
        description: Whether IronClaw runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      ironclaw_version:
        description: The version of the release on GitHub.
        type: str
        default: "1.3.0"
      ironclaw_sha256:
        description: The SHA-256 of the release archive. Empty means the one that its makers publish.
        type: str
        default: ""
      ironclaw_binary:
        description: The path of your own ironclaw on the host.
        type: str
        default: ""
      ironclaw_port:
        description: The port of the API and the web interface, on 127.0.0.1.
        type: int
        default: 8080
      ironclaw_env:
        description: Environment variables for IronClaw.
        type: dict
        default: {}
      ironclaw_secrets:
        description: Like ironclaw_env, but never shown. IRONCLAW_REBORN_WEBUI_TOKEN here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      ironclaw_extra_args:
        description: More arguments for `ironclaw serve`.
        type: list
        elements: str
        default: []
      ironclaw_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: relaxed
      ironclaw_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      ironclaw_database:
        description: Where its data is kept. Nothing is carried over from one to the other.
        type: str
        choices: [embedded, postgresql]
        default: embedded
      ironclaw_config:
        description: Settings to merge over the generated config.toml, which takes no secrets.
        type: dict
        no_log: true
        default: {}
      ironclaw_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      ironclaw_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      ironclaw_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      ironclaw_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      ironclaw_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      ironclaw_timeout:
        description: Seconds to wait for the model. `paddock calibrate` finds the right number.
        type: int
        default: 900
      ironclaw_peers:
        description: Other assistants whose APIs IronClaw may use.
        type: list
        elements: str
        default: []
