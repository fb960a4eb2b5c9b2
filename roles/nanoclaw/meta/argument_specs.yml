---
argument_specs:
  main:
    short_description: Supervise a NanoClaw checkout that you have set up
    description: List it in paddock_services, or use it alone. See docs/assistants/nanoclaw.md.
    options:
      nanoclaw_state:
        description: Whether NanoClaw runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      nanoclaw_version:
        description: The version that the checkout must have. Empty accepts any.
        type: str
        default: ""
      nanoclaw_binary:
        description: The path of the node with which the checkout was built.
        type: str
        default: /usr/bin/node
      nanoclaw_port:
        description: The webhook port, on 127.0.0.1. It answers only once a webhook channel is added.
        type: int
        default: 3000
      nanoclaw_env:
        description: Environment variables for NanoClaw.
        type: dict
        default: {}
      nanoclaw_secrets:
        description: Like nanoclaw_env, but never shown.
        type: dict
        no_log: true
        default: {}
      nanoclaw_extra_args:
        description: More arguments for `node dist/index.js`.
        type: list
        elements: str
        default: []
      nanoclaw_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: relaxed
      nanoclaw_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      nanoclaw_checkout:
        description: The folder of the checkout. NanoClaw can write to all of it.
        type: str
        default: ~/nanoclaw
      nanoclaw_engine_socket:
        description: >-
          The container engine's socket, such as /run/docker.sock. It must be set, and gives NanoClaw all the rights
          of that engine, which for Docker's are root's.
        type: str
        default: ""
      nanoclaw_host_ports:
        description: Loopback ports of the host that NanoClaw may reach. The default is OneCLI's.
        type: list
        elements: int
        default: [10254]
      nanoclaw_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      nanoclaw_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      nanoclaw_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      nanoclaw_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      nanoclaw_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      nanoclaw_peers:
        description: Other assistants whose APIs NanoClaw may use.
        type: list
        elements: str
        default: []
      nanoclaw_signal_account:
        description: The number on which NanoClaw uses Signal, in quotes. Empty means no Signal.
        type: str
        default: ""
      nanoclaw_signal_senders:
        description: The numbers that may write to it, and that it may write to.
        type: list
        elements: str
        default: []
      nanoclaw_signal_note_to_self:
        description: Whether it reads and answers the account's Note to Self.
        type: bool
        default: true
      nanoclaw_signal_shared:
        description: Whether another assistant may have the same account.
        type: bool
        default: false
