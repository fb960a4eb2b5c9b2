---
summary: Run Prometheus over this host and its pool, with alerts
page: operations.md
groups: [service]
example:
  vars:
    monitoring_retention_days: 90
options:
  version: {description: The version on conda-forge., default: "2.34.0"}
  binary: {description: The path of your own prometheus on the host.}
  port: {description: "The port, on 127.0.0.1.", default: 9090}
  secrets: {description: "Like monitoring_env, but never shown. Alerts are posted to a WEBHOOK_URL here."}
  extra_args: {description: More arguments for `prometheus`.}
  network:
    description: What it may reach. A webhook needs internet or allowlist.
    choices: [none, internet, allowlist]
  allowed_domains:
    description: Names and addresses, such as that of a webhook on your own network.
    type: list
    elements: str
    default: []
  config: {description: Merged over Prometheus's generated config., type: dict, default: {}}
  interval_seconds: {description: How often each host is asked., type: int, default: 30}
  retention_days: {description: How long the values are kept., type: int, default: 30}
  rules:
    description: Alert rules of your own, as Prometheus writes them. Mark any template in them as unsafe.
    type: raw
    default: []
  signal_account:
    description: The number from which alerts are sent, in quotes. It may be an assistant's.
    type: str
    default: ""
  signal_senders: {description: The numbers that they are sent to., type: list, elements: str, default: []}
