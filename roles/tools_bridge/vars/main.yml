---
# Like the switchboard, it comes unasked, and so takes its memory out of the reserve.
__tools_bridge_service:
  name: tools-bridge
  summary: MCP server for the local services
  on_demand: true
  shared: true
  program:
    source: pypi
    version: "{{ tools_bridge_version }}"
    executable: bin/python
    requirements: ["mcp=={{ tools_bridge_version }}"]
    constraints: "{{ __service_constraints }}"
    disk_mb: 120
  processes:
    - - -I
      - /run/paddock/code/run.py
      - adapters.tools
      - /tmp/tools.sock
      - {$ref: shared}
      - {$if: rerank, $join: [rerank=, {$ref: rerank.port}]}
      - {$if: embedding, $join: [embedding=, {$ref: embedding.port}]}
      - {$if: transcription, $join: [transcription=, {$ref: transcription.port}]}
      - {$if: speech, $join: [speech=, {$ref: speech.port}]}
  ports:
    mcp: {number: "{{ tools_bridge_port }}", variable: tools_bridge_port, socket: /tmp/tools.sock}
  needs:
    rerank: "{{ __service_optional['rerank'] }}"
    embedding: "{{ __service_optional['embedding'] }}"
    transcription: "{{ __service_optional['transcription'] }}"
    speech: "{{ __service_optional['speech'] }}"
  offers:
    tools:
      {port: mcp, routes: [/health, /mcp], key: TOOLS_BRIDGE_TOKEN, fronted: false, inside: "{{ tools_bridge_port }}"}
  tokens: [TOOLS_BRIDGE_TOKEN]
  doors:
    - {port: mcp, what: MCP server, path: /mcp, login: Send the token as a bearer token., token: TOOLS_BRIDGE_TOKEN}
