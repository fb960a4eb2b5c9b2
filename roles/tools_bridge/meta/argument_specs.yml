---
argument_specs:
  main:
    short_description: Offer rerank, embed, transcribe and speak to assistants over MCP
    description: List it in paddock_services, or use it alone. See docs/assistants.md.
    options:
      tools_bridge_state:
        description: Whether the bridge runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      tools_bridge_version:
        description: The version of the MCP SDK on PyPI.
        type: str
        default: "2.4.1"
      tools_bridge_binary:
        description: The path of your own python on the host, in a virtual environment that has the MCP SDK.
        type: str
        default: ""
      tools_bridge_port:
        description: The port of the MCP server. It is open on the host only if this role is listed.
        type: int
        default: 50098
      tools_bridge_env:
        description: Environment variables for the bridge.
        type: dict
        default: {}
      tools_bridge_secrets:
        description: Like tools_bridge_env, but never shown. TOOLS_BRIDGE_TOKEN here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      tools_bridge_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      tools_bridge_network:
        description: It needs nothing but its grants.
        type: str
        choices: [none]
        default: none
