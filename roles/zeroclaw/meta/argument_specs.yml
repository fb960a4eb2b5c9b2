---
argument_specs:
  main:
    short_description: Run the ZeroClaw assistant on the local services
    description: List it in paddock_services, or use it alone. See docs/assistants/zeroclaw.md.
    options:
      zeroclaw_state:
        description: Whether ZeroClaw runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      zeroclaw_version:
        description: The version of the release on GitHub.
        type: str
        default: "0.8.4"
      zeroclaw_sha256:
        description: The SHA-256 of the release archive. Empty means the one that its makers publish.
        type: str
        default: ""
      zeroclaw_binary:
        description: The path of your own zeroclaw on the host. Signal and PostgreSQL need one that is built with them.
        type: str
        default: ""
      zeroclaw_port:
        description: The port of the gateway and the dashboard, on 127.0.0.1.
        type: int
        default: 42617
      zeroclaw_env:
        description: Environment variables for ZeroClaw.
        type: dict
        default: {}
      zeroclaw_secrets:
        description: Like zeroclaw_env, but never shown. ZEROCLAW_TOKEN here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      zeroclaw_extra_args:
        description: More arguments for `zeroclaw daemon`.
        type: list
        elements: str
        default: []
      zeroclaw_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: relaxed
      zeroclaw_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      zeroclaw_database:
        description: Where its memory is kept. postgresql needs a zeroclaw_binary with the memory-postgres feature.
        type: str
        choices: [embedded, postgresql]
        default: embedded
      zeroclaw_config:
        description: Settings to merge over the generated config.toml.
        type: dict
        no_log: true
        default: {}
      zeroclaw_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      zeroclaw_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      zeroclaw_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      zeroclaw_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      zeroclaw_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      zeroclaw_timeout:
        description: Seconds to wait for the model. `paddock calibrate` finds the right number.
        type: int
        default: 900
      zeroclaw_peers:
        description: Other assistants whose APIs ZeroClaw may use.
        type: list
        elements: str
        default: []
      zeroclaw_signal_account:
        description: The number on which ZeroClaw uses Signal, in quotes. Empty means no Signal.
        type: str
        default: ""
      zeroclaw_signal_senders:
        description: The numbers that may write to it, and that it may write to.
        type: list
        elements: str
        default: []
      zeroclaw_signal_note_to_self:
        description: Whether it reads and answers the account's Note to Self.
        type: bool
        default: true
      zeroclaw_signal_shared:
        description: Whether another assistant may have the same account.
        type: bool
        default: false
