---
argument_specs:
  main:
    short_description: Run the Moltis assistant on the local services
    description: List it in paddock_services, or use it alone. See docs/assistants/moltis.md.
    options:
      moltis_state:
        description: Whether Moltis runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      moltis_version:
        description: The version of the release on GitHub.
        type: str
        default: "20260723.03"
      moltis_sha256:
        description: The SHA-256 of the release archive. Empty means the one that its makers publish.
        type: str
        default: ""
      moltis_binary:
        description: The path of your own moltis on the host.
        type: str
        default: ""
      moltis_port:
        description: The port of the API and the web interface, on 127.0.0.1.
        type: int
        default: 13131
      moltis_env:
        description: Environment variables for Moltis.
        type: dict
        default: {}
      moltis_secrets:
        description: Like moltis_env, but never shown.
        type: dict
        no_log: true
        default: {}
      moltis_extra_args:
        description: More arguments for `moltis gateway`.
        type: list
        elements: str
        default: []
      moltis_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      moltis_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      moltis_config:
        description: Settings to merge over the generated moltis.toml. Refer to a secret as ${NAME}.
        type: dict
        no_log: true
        default: {}
      moltis_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      moltis_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      moltis_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      moltis_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      moltis_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      moltis_timeout:
        description: Seconds to wait for the model. `paddock calibrate` finds the right number.
        type: int
        default: 900
      moltis_peers:
        description: Other assistants whose APIs Moltis may use.
        type: list
        elements: str
        default: []
      moltis_signal_account:
        description: The number on which Moltis uses Signal, in quotes. Empty means no Signal.
        type: str
        default: ""
      moltis_signal_senders:
        description: The numbers that may write to it, and that it may write to.
        type: list
        elements: str
        default: []
      moltis_signal_note_to_self:
        description: Whether it reads and answers the account's Note to Self.
        type: bool
        default: true
      moltis_signal_shared:
        description: Whether another assistant may have the same account.
        type: bool
        default: false
