---
argument_specs:
  main:
    short_description: Run the signal-cli daemon, for all accounts and assistants
    description: List it in paddock_services, or use it alone. See docs/signal.md.
    options:
      signal_cli_state:
        description: Whether signal-cli runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      signal_cli_version:
        description: The version of the release on GitHub. Signal may turn away one that is three months old.
        type: str
        default: "0.14.6"
      signal_cli_sha256:
        description: The SHA-256 of the release archive. Empty means the one that its makers publish.
        type: str
        default: ""
      signal_cli_binary:
        description: The path of your own signal-cli on the host.
        type: str
        default: ""
      signal_cli_port:
        description: The port of the HTTP API, on 127.0.0.1.
        type: int
        default: 50888
      signal_cli_env:
        description: Environment variables for signal-cli.
        type: dict
        default: {}
      signal_cli_secrets:
        description: Like signal_cli_env, but never shown.
        type: dict
        no_log: true
        default: {}
      signal_cli_extra_args:
        description: More arguments for `signal-cli daemon`.
        type: list
        elements: str
        default: []
      signal_cli_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      signal_cli_network:
        description: >-
          none lets signal-cli reach only what it is granted. host opens the internet and every port of the host.
        type: str
        choices: [none, host]
        default: host
      signal_cli_http:
        description: Whether to open the HTTP API. It has no login, so any account on the host can use Signal as you.
        type: bool
        default: false
      signal_cli_tcp:
        description: Whether to open JSON-RPC over TCP, which has no login either.
        type: bool
        default: false
      signal_cli_tcp_port:
        description: The port of JSON-RPC over TCP, on 127.0.0.1.
        type: int
        default: 50887
      signal_cli_rest_binary:
        description: The path of your own signal-cli-rest-api on the host. With one, it is run. It has no login.
        type: str
        default: ""
      signal_cli_rest_port:
        description: The port of the REST wrapper, on 127.0.0.1.
        type: int
        default: 50889
      signal_cli_java_version:
        description: The version of OpenJDK on conda-forge.
        type: str
        default: "25.0.2"
      signal_cli_java_binary:
        description: The path of your own java on the host, in /usr or in a conda environment.
        type: str
        default: ""
