---
argument_specs:
  main:
    short_description: Run the NanoBot assistant on the local services
    description: List it in paddock_services, or use it alone. See docs/assistants/nanobot.md.
    options:
      nanobot_state:
        description: Whether NanoBot runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      nanobot_version:
        description: The version of nanobot-ai on PyPI.
        type: str
        default: "0.3.5"
      nanobot_binary:
        description: The path of your own nanobot on the host, in a virtual environment.
        type: str
        default: ""
      nanobot_port:
        description: The gateway's health port, on 127.0.0.1.
        type: int
        default: 8790
      nanobot_env:
        description: Environment variables for NanoBot.
        type: dict
        default: {}
      nanobot_secrets:
        description: Like nanobot_env, but never shown. NANOBOT_API_TOKEN here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      nanobot_extra_args:
        description: More arguments for `nanobot gateway`.
        type: list
        elements: str
        default: []
      nanobot_profile:
        description: The sandbox profile. Under strict, NanoBot's shell tool has no inner sandbox of its own.
        type: str
        choices: [strict, relaxed]
        default: relaxed
      nanobot_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      nanobot_api_port:
        description: The port of the OpenAI-style API, on 127.0.0.1.
        type: int
        default: 8900
      nanobot_ui:
        description: Whether to serve the web interface.
        type: bool
        default: true
      nanobot_ui_port:
        description: The port of the web interface, on 127.0.0.1.
        type: int
        default: 8765
      nanobot_config:
        description: Settings to merge over the generated config.json. Refer to a secret as ${NAME}.
        type: dict
        no_log: true
        default: {}
      nanobot_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      nanobot_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      nanobot_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      nanobot_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      nanobot_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      nanobot_timeout:
        description: Seconds to wait for the model. `paddock calibrate` finds the right number.
        type: int
        default: 900
      nanobot_peers:
        description: Other assistants whose APIs NanoBot may use.
        type: list
        elements: str
        default: []
      nanobot_signal_account:
        description: The number on which NanoBot uses Signal, in quotes. Empty means no Signal.
        type: str
        default: ""
      nanobot_signal_senders:
        description: The numbers that may write to it, and that it may write to.
        type: list
        elements: str
        default: []
      nanobot_signal_note_to_self:
        description: Whether it reads and answers the account's Note to Self.
        type: bool
        default: true
      nanobot_signal_shared:
        description: Whether another assistant may have the same account.
        type: bool
        default: false
