---
probe_state: started
probe_port: 7001
probe_profile: relaxed
probe_network: none
probe_env: {}
probe_secrets: {}
probe_extra_args: []
probe_private_mounts: []
probe_extra_mounts: []
