---
monitoring_state: started
monitoring_version: "2.34.0"
monitoring_binary: ""
monitoring_port: 9090
monitoring_env: {}
monitoring_secrets: {}
monitoring_extra_args: []
monitoring_profile: strict
monitoring_network: none
monitoring_allowed_domains: []
monitoring_config: {}
monitoring_interval_seconds: 30
monitoring_retention_days: 30
monitoring_rules: []
monitoring_signal_account: ""
monitoring_signal_senders: []
