---
nanobot_state: started
nanobot_version: "0.3.5"
nanobot_binary: ""
nanobot_port: 8790
nanobot_env: {}
nanobot_secrets: {}
nanobot_extra_args: []
nanobot_profile: relaxed
nanobot_network: none
nanobot_api_port: 8900
nanobot_ui: true
nanobot_ui_port: 8765
nanobot_config: {}
nanobot_private_mounts: []
nanobot_extra_mounts: []
