---
tools_bridge_state: started
tools_bridge_version: "2.4.1"
tools_bridge_binary: ""
tools_bridge_port: 50098
tools_bridge_env: {}
tools_bridge_secrets: {}
tools_bridge_profile: strict
tools_bridge_network: none
