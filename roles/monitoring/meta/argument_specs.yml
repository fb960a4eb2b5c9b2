---
argument_specs:
  main:
    short_description: Run Prometheus over this host and its pool, with alerts
    description: List it in paddock_services, or use it alone. See docs/operations.md.
    options:
      monitoring_state:
        description: Whether Prometheus runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      monitoring_version:
        description: The version on conda-forge.
        type: str
        default: "2.34.0"
      monitoring_binary:
        description: The path of your own prometheus on the host.
        type: str
        default: ""
      monitoring_port:
        description: The port, on 127.0.0.1.
        type: int
        default: 9090
      monitoring_env:
        description: Environment variables for Prometheus.
        type: dict
        default: {}
      monitoring_secrets:
        description: Like monitoring_env, but never shown. Alerts are posted to a WEBHOOK_URL here.
        type: dict
        no_log: true
        default: {}
      monitoring_extra_args:
        description: More arguments for `prometheus`.
        type: list
        elements: str
        default: []
      monitoring_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      monitoring_network:
        description: What it may reach. A webhook needs internet or allowlist.
        type: str
        choices: [none, internet, allowlist]
        default: none
      monitoring_allowed_domains:
        description: Names and addresses, such as that of a webhook on your own network.
        type: list
        elements: str
        default: []
      monitoring_config:
        description: Merged over Prometheus's generated config.
        type: dict
        default: {}
      monitoring_interval_seconds:
        description: How often each host is asked.
        type: int
        default: 30
      monitoring_retention_days:
        description: How long the values are kept.
        type: int
        default: 30
      monitoring_rules:
        description: Alert rules of your own, as Prometheus writes them. Mark any template in them as unsafe.
        type: raw
        default: []
      monitoring_signal_account:
        description: The number from which alerts are sent, in quotes. It may be an assistant's.
        type: str
        default: ""
      monitoring_signal_senders:
        description: The numbers that they are sent to.
        type: list
        elements: str
        default: []
