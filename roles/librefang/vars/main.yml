---
__librefang_side_job: [{$join: ["localside:", {$ref: side-chat.model}]}]
__librefang_agent:
  name: main
  module: builtin:chat
  model:
    provider: vllm
    model: {$ref: chat.model}
    context_window: {$ref: chat.context}
    max_tokens: "{{ librefang_max_tokens }}"
  capabilities:
    {tools: "{{ librefang_tools }}", shell: ["*"], network: ["*"], memory_read: ["*"], memory_write: [self.*]}
  metadata: {lazy_tools: false}
  mcp_servers: ["*"]
  workspaces:
    shared: {$if: shared, mount: {$ref: shared}, mode: rw}

__librefang_service:
  name: librefang
  summary: LibreFang assistant
  assistant: true
  refusals:
    - when: "{{ librefang_channels['email']['checked_by'] is defined }}"
      message: "librefang_channels: email: LibreFang cannot check a sender. Put trust_from: true for checked_by."
  program:
    source: pypi
    version: "{{ librefang_version }}"
    executable: bin/librefang
    requirements: ["librefang=={{ librefang_version }}"]
    disk_mb: 300
  packages: [git, libdbus-1-3]
  setup:
    - [{$ref: python}, -I, /etc/paddock/schedules.py, /etc/paddock/schedules.json]
  processes:
    - [start, --foreground]
  ports:
    api: {number: "{{ librefang_port }}", variable: librefang_port, health: /api/ready}
  needs:
    # Its prompt and tools alone are about 10,000 tokens.
    chat: {role: local_llm, at_least: {context: 32768}}
    side-chat: "{{ __service_optional['side-chat'] }}"
    embedding: "{{ __service_optional['embedding'] }}"
    transcription: "{{ __service_optional['transcription'] }}"
    speech: "{{ __service_optional['speech'] }}"
    tools: "{{ __service_optional['tools'] }}"
  offers:
    librefang:
      {port: api, routes: [/api/health, /v1/chat/completions, /v1/models], key: LIBREFANG_API_KEY, fronted: false}
  signal: {dialect: rest}
  support:
    # Its Slack and Matrix channels have no list of senders.
    takes:
      {telegram: [], discord: [], email: [], mcp_servers: [], instructions: [], skills: [],
       schedules: [croniter==6.0.0]}
    skills_folder: .librefang/skills
    report:
      {port: api, path: /api/channels, token: LIBREFANG_API_KEY, field: items, state: connected, good: "True",
       reason: last_error}
  memory_mb: 150
  tokens: [LIBREFANG_API_KEY, LIBREFANG_DASHBOARD_PASS]
  environment:
    LIBREFANG_HOME: {$join: [{$ref: home}, /.librefang]}
    # Outside its home, which it makes a git repository of, with the key and all.
    LIBREFANG_CONFIG_PATH: {$join: [{$ref: home}, /.config/librefang/config.toml]}
    LIBREFANG_DASHBOARD_USER: owner
    LIBREFANG_DASHBOARD_EMBEDDED_ONLY: 1
    LIBREFANG_REGISTRY_OFFLINE: 1
    LIBREFANG_VAULT_NO_KEYRING: 1
    NO_COLOR: 1
    VLLM_API_KEY: {$ref: chat.key}
    LOCALSIDE_API_KEY: {$ref: side-chat.key, default: ""}
    LOCALEMBED_API_KEY: {$ref: embedding.key, default: ""}
    PADDOCK_TELEGRAM_URL: {$ref: telegram.url, default: ""}
    TELEGRAM_BOT_TOKEN: {$ref: telegram.token, default: ""}
    DISCORD_BOT_TOKEN: {$ref: discord.token, default: ""}
    EMAIL_PASSWORD: {$ref: email.password, default: ""}
  seeds:
    - {path: /etc/paddock/sidecar.py, content: "{{ lookup('ansible.builtin.file', role_path ~ '/files/sidecar.py') }}"}
    - path: /etc/paddock/schedules.py
      content: "{{ lookup('ansible.builtin.file', role_path ~ '/files/schedules.py') }}"
    - {path: /etc/paddock/schedules.json, content: {zone: {$ref: timezone}, schedules: {$ref: schedules}}}
    - {path: .librefang/workspaces/agents/main/.identity/context.md, content: {$ref: instructions}, section: true}
    # The first start makes an agent from this. One that is called assistant would pass some messages on to
    # templates that only the online registry has.
    - {path: .librefang/workspaces/agents/assistant/agent.toml, content: "{{ __librefang_agent }}"}
    - {path: .librefang/workspaces/agents/main/agent.toml, content: "{{ __librefang_agent }}"}
  config:
    path: .config/librefang/config.toml
    lists: {mcp_servers: name, sidecar_channels: name}
    content:
      config_version: 2
      strict_config: true
      api_listen: 127.0.0.1:{{ librefang_port }}
      # Its command line reads the key from here alone.
      api_key: {$secret: LIBREFANG_API_KEY}
      require_auth_for_reads: true
      usage_footer: "off"
      allowed_mount_roots: [{$if: shared, $ref: shared}, {$ref: private}, {$each: mounts.rw}, {$each: mounts.ro}]
      registry: {auto_sync: false}
      telemetry: {enabled: false}
      # The sandbox is the boundary. In any other mode, each command waits for an approval in the dashboard.
      exec_policy:
        mode: full
        timeout_secs: "{{ __service_tool_seconds }}"
        no_output_timeout_secs: "{{ __service_tool_seconds }}"
        allowed_env_vars: {$ref: shell.variables}
      default_model:
        provider: vllm
        model: {$ref: chat.model}
        api_key_env: VLLM_API_KEY
        base_url: {$ref: chat.url}
        message_timeout_secs: "{{ librefang_timeout }}"
      provider_urls:
        vllm: {$ref: chat.url}
        localside: {$if: side-chat, $ref: side-chat.url}
        localembed: {$if: embedding, $ref: embedding.url}
      provider_request_timeout_secs: {vllm: "{{ librefang_timeout }}", localside: "{{ librefang_timeout }}"}
      llm:
        $if: side-chat
        auxiliary: {title: "{{ __librefang_side_job }}", search: "{{ __librefang_side_job }}"}
      memory:
        $if: embedding
        embedding_provider: localembed
        embedding_model: {$ref: embedding.model}
        embedding_dimensions: {$ref: embedding.dimensions}
        # Otherwise it would look for a cloud service.
        $else: {fts_only: true}
      media:
        $if: transcription
        audio_transcription: true
        audio_provider: local
        custom_stt: {base_url: {$join: [{$ref: transcription.url}, /audio/transcriptions]}}
        $else: {audio_transcription: false}
      tts:
        $if: speech
        enabled: true
        provider: local
        custom: {base_url: {$join: [{$ref: speech.url}, /audio/speech]}, format: wav}
        $else: {enabled: false}
      mcp_servers:
        - $if: tools
          name: paddock
          transport: {type: http, url: "{{ __service_tools_url }}"}
          headers: [{$join: ["Authorization: ", "{{ __service_tools_authorization }}"]}]
          timeout_secs: "{{ librefang_timeout }}"
        - $each: mcp.commands
          $as:
            name: {$ref: item.name}
            transport: {type: stdio, command: {$ref: item.command}, args: {$ref: item.args}}
            timeout_secs: "{{ __service_tool_seconds }}"
        - $each: mcp.urls
          $as:
            name: {$ref: item.name}
            transport: {type: http, url: {$ref: item.url}}
            headers: {$ref: item.header_lines}
            timeout_secs: "{{ __service_tool_seconds }}"
      sidecar_channels:
        - $if: telegram
          name: telegram
          channel_type: telegram
          agent: main
          command: python3
          args: [-P, /etc/paddock/sidecar.py, telegram]
          env: {ALLOWED_USERS: {$join: {$ref: telegram.senders}, with: ","}}
        - $if: discord
          name: discord
          channel_type: discord
          agent: main
          command: python3
          args: [-P, /etc/paddock/sidecar.py, discord]
          env: {DISCORD_ALLOWED_USERS: {$join: {$ref: discord.senders}, with: ","}}
        - $if: email
          name: email
          channel_type: email
          agent: main
          command: python3
          args: [-P, /etc/paddock/sidecar.py, email]
          env:
            EMAIL_USERNAME: {$ref: email.username}
            EMAIL_IMAP_HOST: {$ref: email.imap_host}
            EMAIL_IMAP_PORT: {$join: [{$ref: email.imap_port}]}
            EMAIL_SMTP_HOST: {$ref: email.smtp_host}
            EMAIL_SMTP_PORT: {$join: [{$ref: email.smtp_port}]}
            EMAIL_ALLOWED_SENDERS: {$join: {$ref: email.senders}, with: ","}
        - $if: signal.url
          name: signal
          channel_type: signal
          agent: main
          command: python3
          args: [-m, librefang.sidecar.adapters.signal]
          env:
            SIGNAL_API_URL: {$ref: signal.url}
            SIGNAL_ALLOW_LOCAL: "1"
            SIGNAL_NUMBER: {$ref: signal.account}
            SIGNAL_ALLOWED_USERS: {$join: {$ref: signal.senders}, with: ","}
  ask:
    port: api
    token: LIBREFANG_API_KEY
    body: {model: main, messages: [{role: user, content: $question}]}
  doors:
    - {port: api, what: Dashboard, login: Log in as owner., token: LIBREFANG_DASHBOARD_PASS, loopback_only: true}
    - {port: api, what: OpenAI-style API, path: /v1, login: Send the key as a bearer token., token: LIBREFANG_API_KEY}
