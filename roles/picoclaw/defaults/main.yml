---
picoclaw_state: started
picoclaw_version: "0.2.9"
picoclaw_sha256: ""
picoclaw_binary: ""
picoclaw_port: 18790
picoclaw_env: {}
picoclaw_secrets: {}
picoclaw_extra_args: []
picoclaw_profile: relaxed
picoclaw_network: none
picoclaw_ui: true
picoclaw_ui_port: 18800
picoclaw_config: {}
picoclaw_private_mounts: []
picoclaw_extra_mounts: []
picoclaw_timeout: 900
picoclaw_peers: []
