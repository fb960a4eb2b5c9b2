---
ironclaw_state: started
ironclaw_version: "1.3.0"
ironclaw_sha256: ""
ironclaw_binary: ""
ironclaw_port: 8080
ironclaw_env: {}
ironclaw_secrets: {}
ironclaw_extra_args: []
ironclaw_profile: relaxed
ironclaw_network: none
ironclaw_database: embedded
ironclaw_config: {}
ironclaw_private_mounts: []
ironclaw_extra_mounts: []
ironclaw_timeout: 900
ironclaw_peers: []
