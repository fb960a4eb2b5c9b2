---
# NanoBot fills this in from its environment, so the token is in no config file.
__nanobot_token: ${NANOBOT_API_TOKEN}

__nanobot_ports:
  gateway: {number: "{{ nanobot_port }}", variable: nanobot_port}
  api: {number: "{{ nanobot_api_port }}", variable: nanobot_api_port}
__nanobot_ui_port:
  ui: {number: "{{ nanobot_ui_port }}", variable: nanobot_ui_port, health: /}
__nanobot_doors:
  - {port: api, what: OpenAI-style API, path: /v1, login: Send the token as a bearer token., token: NANOBOT_API_TOKEN}
  - {port: ui, what: Web interface, login: Enter the same token.}

__nanobot_service:
  name: nanobot
  summary: NanoBot assistant
  assistant: true
  program:
    source: pypi
    version: "{{ nanobot_version }}"
    executable: bin/nanobot
    requirements: ["nanobot-ai[api]=={{ nanobot_version }}"]
    constraints: "{{ __service_constraints }}"
    disk_mb: 900
  processes: []
  commands:
    - - {$if: signal.url, $join: [{$ref: program.folder}, /python]}
      - {$if: signal.url, $then: -Pc}
      - {$if: signal.url, $then: "{{ lookup('ansible.builtin.file', role_path ~ '/files/quietly.py') }}"}
      - {$ref: program}
      - gateway
      - --foreground
    - [{$ref: program}, serve]
  ports: "{{ __nanobot_ports | combine(__nanobot_ui_port if nanobot_ui else {}) }}"
  needs:
    # Offline, NanoBot counts about a token for each byte of its prompt, and refuses a smaller window.
    chat: {role: local_llm, at_least: {context: 49152}}
    side-chat: {role: local_llm, optional: true, at_least: {context: 49152}}
    transcription: "{{ __service_optional['transcription'] }}"
    tools: "{{ __service_optional['tools'] }}"
  offers:
    nanobot: {port: api, routes: [/health, /v1/chat/completions, /v1/models], key: NANOBOT_API_TOKEN, fronted: false}
  signal: {dialect: http, attachments_on_disk: true}
  # In its inner sandbox, this is the home.
  homes: [.nanobot/workspace]
  memory_mb: 400
  tokens: [NANOBOT_API_TOKEN]
  environment:
    NANOBOT_OPENAI_COMPAT_TIMEOUT_S: "{{ nanobot_timeout }}"
    NANOBOT_STREAM_IDLE_TIMEOUT_S: "{{ nanobot_timeout }}"
    # Its tokenizer, if it can fetch it, is otherwise lost at each start.
    TIKTOKEN_CACHE_DIR: {$join: [{$ref: home}, /.cache/tiktoken]}
    PYTHONUNBUFFERED: 1
  config:
    path: .nanobot/config.json
    validate: [status]
    lists: {tools.ssrfWhitelist: "", tools.exec.allowedEnvKeys: ""}
    content:
      agents:
        defaults:
          provider: custom
          model: {$ref: chat.model}
          contextWindowTokens: {$ref: chat.context}
          dream: {$if: side-chat, modelOverride: side}
      modelPresets:
        side:
          $if: side-chat
          provider: vllm
          model: {$ref: side-chat.model}
          contextWindowTokens: {$ref: side-chat.context}
      # Each address needs a provider of its own, and transcription takes only those that it knows by name.
      providers:
        custom: {apiBase: {$ref: chat.url}, apiKey: {$ref: chat.key}}
        vllm: {$if: side-chat, apiBase: {$ref: side-chat.url}, apiKey: {$ref: side-chat.key}}
        siliconflow: {$if: transcription, apiBase: {$ref: transcription.url}, apiKey: {$ref: transcription.key}}
      transcription:
        $if: transcription
        enabled: true
        provider: siliconflow
        model: {$ref: transcription.model}
        # Its default is a cloud service.
        $else: {enabled: false}
      gateway: {host: 127.0.0.1, port: "{{ nanobot_port }}", restartMode: exit}
      api:
        host: 127.0.0.1
        port: "{{ nanobot_api_port }}"
        apiKey: "{{ __nanobot_token }}"
        timeout: "{{ nanobot_timeout }}"
      channels:
        websocket:
          enabled: "{{ nanobot_ui }}"
          port: "{{ nanobot_ui_port }}"
          tokenIssueSecret: "{{ __nanobot_token }}"
        signal:
          $if: signal.url
          enabled: true
          phoneNumber: {$ref: signal.account}
          daemonHost: {$ref: signal.host}
          daemonPort: {$ref: signal.port}
          attachmentsDir: {$ref: signal.attachments}
          dm: {enabled: true, policy: allowlist, allowFrom: {$ref: signal.senders}}
      tools:
        # The bridge, its peers and its APIs are all on its own loopback.
        ssrfWhitelist:
          - "{{ {'$if': 'tools', '$then': '127.0.0.1/32'} if nanobot_network == 'host' else '127.0.0.1/32' }}"
        mcpServers:
          paddock:
            $if: tools
            type: streamableHttp
            url: "{{ __service_tools_url }}"
            headers: {Authorization: "{{ __service_tools_authorization }}"}
            toolTimeout: "{{ nanobot_timeout }}"
        exec:
          sandbox: "{{ 'bwrap' if nanobot_profile == 'relaxed' else '' }}"
          allowedEnvKeys: {$ref: proxy.variables}
          sandboxRwBinds: [{$ref: shared}, {$ref: private}, {$each: mounts.rw}]
          sandboxRoBinds: [{$each: mounts.ro}]
  ask:
    port: api
    token: NANOBOT_API_TOKEN
    session_field: session_id
    failures:
      - "Error:"
      - Error calling LLM
      - Sorry, I encountered an error
      - I completed the tool steps but couldn't produce a final answer
  doors: "{{ __nanobot_doors[: 2 if nanobot_ui else 1] }}"
