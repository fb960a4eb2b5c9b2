---
argument_specs:
  main:
    short_description: Run the Hermes assistant on the local services
    description: List it in paddock_services, or use it alone. See docs/assistants/hermes.md.
    options:
      hermes_state:
        description: Whether Hermes runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      hermes_version:
        description: The version of hermes-agent on PyPI.
        type: str
        default: "0.19.0"
      hermes_binary:
        description: The path of your own hermes on the host, in a virtual environment.
        type: str
        default: ""
      hermes_port:
        description: The port of the OpenAI-style API, on 127.0.0.1.
        type: int
        default: 8642
      hermes_env:
        description: Environment variables for Hermes.
        type: dict
        default: {}
      hermes_secrets:
        description: Like hermes_env, but never shown. API_SERVER_KEY here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      hermes_extra_args:
        description: More arguments for `hermes gateway run`.
        type: list
        elements: str
        default: []
      hermes_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: relaxed
      hermes_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      hermes_ui:
        description: Whether to serve the dashboard.
        type: bool
        default: true
      hermes_ui_port:
        description: The port of the dashboard, on 127.0.0.1.
        type: int
        default: 9119
      hermes_config:
        description: Settings to merge over the generated config.yaml. Refer to a secret as ${NAME}.
        type: dict
        no_log: true
        default: {}
      hermes_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      hermes_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      hermes_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      hermes_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      hermes_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      hermes_timeout:
        description: Seconds to wait for the model. `paddock calibrate` finds the right number.
        type: int
        default: 900
      hermes_peers:
        description: Other assistants whose APIs Hermes may use.
        type: list
        elements: str
        default: []
      hermes_signal_account:
        description: The number on which Hermes uses Signal, in quotes. Empty means no Signal.
        type: str
        default: ""
      hermes_signal_senders:
        description: The numbers that may write to it, and that it may write to.
        type: list
        elements: str
        default: []
      hermes_signal_note_to_self:
        description: Whether it reads and answers the account's Note to Self.
        type: bool
        default: true
      hermes_signal_shared:
        description: Whether another assistant may have the same account.
        type: bool
        default: false
