---
__zeroclaw_release: "{{ paddock_github_url }}/zeroclaw-labs/zeroclaw/releases/download/v{{ zeroclaw_version }}"
__zeroclaw_download: &download
  checksums_url: "{{ __zeroclaw_release }}/SHA256SUMS"
  sha256: "{{ zeroclaw_sha256 }}"
__zeroclaw_program:
  source: archive
  version: "{{ zeroclaw_version }}"
  executable: zeroclaw
  beside: [web/dist/**/*]
  disk_mb: 200
  archives:
    x86_64: {<<: *download, url: "{{ __zeroclaw_release }}/zeroclaw-x86_64-unknown-linux-musl.tar.gz"}
    aarch64: {<<: *download, url: "{{ __zeroclaw_release }}/zeroclaw-aarch64-unknown-linux-musl.tar.gz"}
__zeroclaw_needs:
  chat: {role: local_llm, at_least: {context: 32768}}
  side-chat: "{{ __service_optional['side-chat'] }}"
  embedding: "{{ __service_optional['embedding'] }}"
  transcription: "{{ __service_optional['transcription'] }}"
  speech: "{{ __service_optional['speech'] }}"
  tools: "{{ __service_optional['tools'] }}"

__zeroclaw_service:
  name: zeroclaw
  summary: ZeroClaw assistant
  assistant: true
  refusals:
    - when: "{{ not zeroclaw_binary and zeroclaw_signal_account != '' }}"
      message: >-
        ZeroClaw's releases are built without Signal. Build it with --features channel-signal, and set zeroclaw_binary.
    - when: "{{ not zeroclaw_binary and zeroclaw_database == 'postgresql' }}"
      message: >-
        ZeroClaw's releases are built without PostgreSQL. Build it with --features memory-postgres, and set
        zeroclaw_binary.
  program: "{{ __zeroclaw_program }}"
  # Without --verbose, nothing reaches the journal.
  processes:
    - [--verbose, daemon, --host, 127.0.0.1, --port, "{{ zeroclaw_port }}"]
  ports:
    api: {number: "{{ zeroclaw_port }}", variable: zeroclaw_port}
  needs: "{{ __zeroclaw_needs | combine(__service_database) }}"
  offers:
    zeroclaw:
      port: api
      routes: [/health, /webhook]
      key: ZEROCLAW_TOKEN
      # These hand a pairing code to any caller on loopback, or stop the daemon.
      fronted: "{{ zeroclaw_network != 'host' }}"
      blocked: [/admin/, /pair/code]
  signal: {dialect: http}
  memory_mb: 100
  tokens: [ZEROCLAW_TOKEN]
  environment:
    NO_COLOR: 1
    # At the next level, its answers are logged.
    RUST_LOG: warn
  config:
    path: .zeroclaw/config.toml
    lists: {gateway.paired_tokens: "", mcp.servers: name}
    content:
      # Without this, the file counts as version 1 and is migrated.
      schema_version: 3
      gateway:
        host: 127.0.0.1
        port: "{{ zeroclaw_port }}"
        require_pairing: true
        paired_tokens: [{$digest: ZEROCLAW_TOKEN}]
        check_updates: false
        allow_self_upgrade: false
        request_timeout_secs: "{{ zeroclaw_timeout }}"
        long_running_request_timeout_secs: "{{ zeroclaw_timeout }}"
      providers:
        models:
          llamacpp:
            local:
              uri: {$ref: chat.url}
              api_key: {$ref: chat.key}
              model: {$ref: chat.model}
              context_window: {$ref: chat.context}
              timeout_secs: "{{ zeroclaw_timeout }}"
            side:
              $if: side-chat
              uri: {$ref: side-chat.url}
              api_key: {$ref: side-chat.key}
              model: {$ref: side-chat.model}
              context_window: {$ref: side-chat.context}
              timeout_secs: "{{ zeroclaw_timeout }}"
        transcription:
          $if: transcription
          local_whisper:
            local:
              uri: {$join: [{$ref: transcription.url}, /audio/transcriptions]}
              bearer_token: {$ref: transcription.key}
        tts:
          $if: speech
          openai:
            local:
              uri: {$join: [{$ref: speech.url}, /audio/speech]}
              api_key: {$ref: speech.key}
              response_format: wav
      transcription: {enabled: {$ref: transcription, default: false}}
      tts: {enabled: {$ref: speech, default: false}}
      memory:
        backend: {$if: postgresql, $then: postgres.paddock, $else: sqlite}
        embedding_provider: {$if: embedding, $join: ["custom:", {$ref: embedding.url}], $else: none}
        embedding_model: {$if: embedding, $ref: embedding.model}
        embedding_dimensions: {$if: embedding, $ref: embedding.dimensions}
        embedding_api_key: {$if: embedding, $ref: embedding.key}
      storage:
        $if: postgresql
        postgres:
          paddock:
            db_url:
              $join: ["postgres://zeroclaw:", {$ref: postgresql.key}, "@127.0.0.1:", {$ref: postgresql.port}, /zeroclaw]
            # With this on, it panics at the start. It would not fill the column anyway.
            vector_enabled: false
      mcp:
        enabled: true
        deferred_loading: false
        servers:
          - $if: tools
            name: paddock
            transport: http
            url: "{{ __service_tools_url }}"
            headers: {Authorization: "{{ __service_tools_authorization }}"}
      mcp_bundles:
        paddock: {$if: tools, servers: [paddock]}
      skills: {open_skills_enabled: false}
      risk_profiles:
        main:
          # The sandbox is the boundary. Under supervised, a turn over the API has nobody to approve its commands.
          level: full
          shell_env_passthrough: {$ref: proxy.variables}
          allowed_commands: ["*"]
          block_high_risk_commands: false
          allowed_roots:
            [{$ref: shared}, {$ref: private}, ~/agent-shared, ~/agent-private, {$each: mounts.rw}, {$each: mounts.ro}]
      runtime_profiles:
        main: {agentic: true, max_context_tokens: {$ref: chat.context}}
      agents:
        main:
          model_provider: llamacpp.local
          classifier_provider: {$if: side-chat, $then: llamacpp.side}
          risk_profile: main
          runtime_profile: main
          transcription_provider: {$if: transcription, $then: local_whisper.local}
          tts_provider: {$if: speech, $then: openai.local}
          mcp_bundles: {$if: tools, $then: [paddock]}
          channels: {$if: signal.url, $then: [signal.main]}
      channels:
        message_timeout_secs: "{{ zeroclaw_timeout }}"
        signal:
          $if: signal.url
          main: {enabled: true, http_url: {$ref: signal.url}, account: {$ref: signal.account}, dm_only: true}
      peer_groups:
        $if: signal.url
        owners: {channel: signal.main, agents: [main], external_peers: {$ref: signal.senders}}
  ask:
    port: api
    token: ZEROCLAW_TOKEN
    path: /webhook?agent=main
    headers: {X-Session-Id: $session}
    body: {message: $question}
    answer: response
  doors:
    - port: api
      what: Dashboard
      login: Enter the code that `zeroclaw-ctl exec gateway get-paircode --new` prints.
    - {port: api, what: Webhook, path: /webhook, login: Send the token as a bearer token., token: ZEROCLAW_TOKEN}
