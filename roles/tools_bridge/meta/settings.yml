---
summary: Offer rerank, embed, transcribe and speak to assistants over MCP
page: assistants.md
groups: [service]
example:
  after: [local_embedding, local_rerank]
  vars:
    tools_bridge_port: 50099
options:
  version: {description: The version of the MCP SDK on PyPI., default: "2.4.1"}
  binary: {description: "The path of your own python on the host, in a virtual environment that has the MCP SDK."}
  port: {description: The port of the MCP server. It is open on the host only if this role is listed., default: 50098}
  secrets: {description: "Like tools_bridge_env, but never shown. TOOLS_BRIDGE_TOKEN here replaces the generated one."}
  network: {description: It needs nothing but its grants., choices: [none]}
  extra_args: null
