---
signal_cli_state: started
signal_cli_version: "0.14.6"
signal_cli_sha256: ""
signal_cli_binary: ""
signal_cli_port: 50888
signal_cli_env: {}
signal_cli_secrets: {}
signal_cli_extra_args: []
signal_cli_profile: strict
signal_cli_network: host
signal_cli_http: false
signal_cli_tcp: false
signal_cli_tcp_port: 50887
signal_cli_rest_binary: ""
signal_cli_rest_port: 50889
signal_cli_java_version: "25.0.2"
signal_cli_java_binary: ""
