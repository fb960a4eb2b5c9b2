---
argument_specs:
  main:
    short_description: Run the LibreFang assistant on the local services
    description: List it in paddock_services, or use it alone. See docs/assistants/librefang.md.
    options:
      librefang_state:
        description: Whether LibreFang runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      librefang_version:
        description: The version of librefang on PyPI.
        type: str
        default: "2026.10.16"
      librefang_binary:
        description: The path of your own librefang on the host.
        type: str
        default: ""
      librefang_port:
        description: The port of the API and the dashboard, on 127.0.0.1.
        type: int
        default: 4545
      librefang_env:
        description: Environment variables for LibreFang.
        type: dict
        default: {}
      librefang_secrets:
        description: Like librefang_env, but never shown. LIBREFANG_API_KEY here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      librefang_extra_args:
        description: More arguments for `librefang start`.
        type: list
        elements: str
        default: []
      librefang_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: relaxed
      librefang_network:
        description: >-
          What it may reach beyond its grants. internet is public addresses, allowlist only the listed destinations,
          and host everything, the host's own ports included.
        type: str
        choices: [none, internet, allowlist, host]
        default: internet
      librefang_max_tokens:
        description: The most tokens in one reply of the agent called main.
        type: int
        default: 8192
      librefang_tools:
        description: Its built-in tools. Each one lengthens its prompt.
        type: list
        elements: str
        default: [shell_exec, file_*, memory_*, cron_*, web_fetch, web_search, media_transcribe, text_to_speech]
      librefang_config:
        description: Settings to merge over the generated config.toml.
        type: dict
        no_log: true
        default: {}
      librefang_private_mounts:
        description: Folders of ~/agent-private to mount. Add :ro for read-only.
        type: list
        elements: str
        default: []
      librefang_extra_mounts:
        description: Other folders to mount, read-only unless they end in :rw.
        type: list
        elements: str
        default: []
      librefang_allowed_domains:
        description: Names, wildcards such as *.example.org, and addresses or ranges, which may be private ones.
        type: list
        elements: str
        default: []
      librefang_apis:
        description: Those of paddock_apis that it may use, without ever holding their keys.
        type: list
        elements: str
        default: []
      librefang_limits:
        description: Its memory, cpu and tasks, where the defaults do not suit.
        type: dict
        default: {}
      librefang_timeout:
        description: Seconds to wait for the model. `paddock calibrate` finds the right number.
        type: int
        default: 900
      librefang_peers:
        description: Other assistants whose APIs LibreFang may use.
        type: list
        elements: str
        default: []
      librefang_signal_account:
        description: The number on which LibreFang uses Signal, in quotes. Empty means no Signal.
        type: str
        default: ""
      librefang_signal_senders:
        description: The numbers that may write to it, and that it may write to.
        type: list
        elements: str
        default: []
      librefang_signal_note_to_self:
        description: Whether it reads and answers the account's Note to Self.
        type: bool
        default: true
      librefang_signal_shared:
        description: Whether another assistant may have the same account.
        type: bool
        default: false
