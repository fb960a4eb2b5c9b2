---
__nanobot_pins: "{{ role_path }}/files/constraints-{{ nanobot_version }}.txt"
# NanoBot fills this in from its environment, so the token is in no config file.
__nanobot_token: ${NANOBOT_API_TOKEN}

__nanobot_ports:
  gateway: {number: "{{ nanobot_port }}", variable: nanobot_port}
  api: {number: "{{ nanobot_api_port }}", variable: nanobot_api_port}
__nanobot_ui_port:
  ui: {number: "{{ nanobot_ui_port }}", variable: nanobot_ui_port, health: /}

__nanobot_service:
  name: nanobot
  summary: NanoBot assistant
  assistant: true
  program:
    source: pypi
    version: "{{ nanobot_version }}"
    executable: bin/nanobot
    requirements: ["nanobot-ai[api]=={{ nanobot_version }}"]
    constraints: "{{ lookup('ansible.builtin.file', __nanobot_pins).split() if __nanobot_pins is file else [] }}"
    disk_mb: 900
  processes:
    - [gateway, --foreground]
    - [serve]
  ports: "{{ __nanobot_ports | combine(__nanobot_ui_port if nanobot_ui else {}) }}"
  needs:
    # Offline, NanoBot counts about a token for each byte of its prompt, and refuses a smaller window.
    chat: {role: local_llm, at_least: {context: 49152}}
  memory_mb: 400
  tokens: [NANOBOT_API_TOKEN]
  environment:
    NANOBOT_OPENAI_COMPAT_TIMEOUT_S: 900
    NANOBOT_STREAM_IDLE_TIMEOUT_S: 900
    PYTHONUNBUFFERED: 1
  config:
    path: .nanobot/config.json
    validate: [status]
    content:
      agents:
        defaults:
          provider: custom
          model: {$ref: chat.model}
          contextWindowTokens: {$ref: chat.context}
      providers:
        custom: {apiBase: {$ref: chat.url}, apiKey: local}
      # Its default is a cloud service.
      transcription: {enabled: false}
      gateway: {host: 127.0.0.1, port: "{{ nanobot_port }}", restartMode: exit}
      api: {host: 127.0.0.1, port: "{{ nanobot_api_port }}", apiKey: "{{ __nanobot_token }}", timeout: 900}
      channels:
        websocket:
          enabled: "{{ nanobot_ui }}"
          port: "{{ nanobot_ui_port }}"
          tokenIssueSecret: "{{ __nanobot_token }}"
      tools:
        exec:
          sandbox: "{{ 'bwrap' if nanobot_profile == 'relaxed' else '' }}"
          sandboxRwBinds: [{$ref: shared}, {$ref: private}]
  ask:
    port: api
    token: NANOBOT_API_TOKEN
    session_field: session_id
    failures:
      - "Error:"
      - Error calling LLM
      - Sorry, I encountered an error
      - I completed the tool steps but couldn't produce a final answer
