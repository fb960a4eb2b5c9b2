---
__moltis_release: "{{ paddock_github_url }}/moltis-org/moltis/releases/download/{{ moltis_version }}"
__moltis_file: "{{ __moltis_release }}/moltis-{{ moltis_version }}"

__moltis_service:
  name: moltis
  summary: Moltis assistant
  assistant: true
  program:
    source: archive
    version: "{{ moltis_version }}"
    executable: moltis
    beside: [share/moltis/**/*]
    disk_mb: 600
    archives:
      x86_64:
        url: "{{ __moltis_file }}-x86_64-unknown-linux-gnu.tar.gz"
        checksums_url: "{{ __moltis_file }}-x86_64-unknown-linux-gnu.tar.gz.sha256"
        sha256: "{{ moltis_sha256 }}"
      aarch64:
        url: "{{ __moltis_file }}-aarch64-unknown-linux-gnu.tar.gz"
        checksums_url: "{{ __moltis_file }}-aarch64-unknown-linux-gnu.tar.gz.sha256"
        sha256: "{{ moltis_sha256 }}"
  packages: [libgomp1]
  # With a config that it cannot load, it would run on its defaults.
  setup:
    - [{$ref: program}, config, check]
  # With TLS it would open a second port. SSH carries it to other machines.
  processes:
    - [--bind, 127.0.0.1, --port, "{{ moltis_port }}", --no-tls, gateway]
  # Its WASM tools are compiled as they are loaded.
  write_execute: true
  ports:
    api: {number: "{{ moltis_port }}", variable: moltis_port}
  needs:
    chat: {role: local_llm, at_least: {context: 32768}}
    side-chat: "{{ __service_optional['side-chat'] }}"
    embedding: "{{ __service_optional['embedding'] }}"
    transcription: "{{ __service_optional['transcription'] }}"
    speech: "{{ __service_optional['speech'] }}"
    tools: "{{ __service_optional['tools'] }}"
  signal: {dialect: http}
  memory_mb: 250
  tokens: [MOLTIS_PASSWORD]
  environment:
    # Named, so that it prefers no moltis.toml in the working folder.
    MOLTIS_CONFIG_DIR: {$join: [{$ref: home}, /.config/moltis]}
    MOLTIS_DATA_DIR: {$join: [{$ref: home}, /.moltis]}
    MOLTIS_SHARE_DIR: {$join: [{$ref: program.folder}, /share/moltis]}
    # At the next level, messages are logged.
    RUST_LOG: warn
  seeds:
    - {path: .moltis/.onboarded, once: true}
    # It takes settings from this file, which its own agent can write to.
    - {path: .env, content: ""}
  config:
    path: .config/moltis/moltis.toml
    validate: [config, check]
    content:
      server:
        bind: 127.0.0.1
        port: "{{ moltis_port }}"
        terminal_enabled: false
        # The check for updates has no switch, so it is sent where it finds nothing.
        update_releases_url: http://127.0.0.1:{{ moltis_port }}/health
      tls: {enabled: false}
      auth: {disabled: false}
      providers:
        custom-local:
          base_url: {$ref: chat.url}
          # Without a key, the provider is skipped in silence.
          api_key: {$ref: chat.key}
          models: [{$ref: chat.model}]
          fetch_models: false
          model_overrides:
            local-chat: {context_window: {$ref: chat.context}}
        custom-side:
          $if: side-chat
          base_url: {$ref: side-chat.url}
          api_key: {$ref: side-chat.key}
          models: [{$ref: side-chat.model}]
          # A conversation goes to the first model that has tools, and their order differs from start to start.
          tool_mode: "off"
          fetch_models: false
          model_overrides:
            local-side: {context_window: {$ref: side-chat.context}}
      chat: {priority_models: [{$ref: chat.model}]}
      auxiliary: {$if: side-chat, title_generation: {$join: ["custom-side::", {$ref: side-chat.model}]}}
      memory:
        $if: embedding
        provider: custom
        base_url: {$ref: embedding.url}
        model: {$ref: embedding.model}
        api_key: {$ref: embedding.key}
        # Otherwise it would look for a cloud service.
        $else: {disable_rag: true}
      voice:
        stt:
          $if: transcription
          enabled: true
          provider: whisper-local
          whisper_local: {enabled: true, endpoint: {$ref: transcription.origin}}
          $else: {enabled: false}
        tts:
          $if: speech
          enabled: true
          provider: openai
          openai: {enabled: true, base_url: {$ref: speech.url}, api_key: {$ref: speech.key}}
          $else: {enabled: false}
      tools:
        agent_timeout_secs: "{{ moltis_timeout }}"
        # The sandbox is the boundary. Its own, without a container engine, only moves HOME away from the shared
        # folder. With any packages listed, it would build an image at each start, or try sudo.
        exec: {approval_mode: never, sandbox: {mode: "off", backend: restricted-host, packages: []}}
        # It would pull an image at each start.
        browser: {enabled: false}
      mcp:
        servers:
          paddock:
            $if: tools
            transport: streamable-http
            url: "{{ __service_tools_url }}"
            headers: {Authorization: "{{ __service_tools_authorization }}"}
            request_timeout_secs: "{{ moltis_timeout }}"
      channels:
        $if: signal.url
        signal:
          main:
            account: {$ref: signal.account}
            http_url: {$ref: signal.url}
            dm_policy: allowlist
            allowlist: {$ref: signal.senders}
            group_policy: disabled
            otp_self_approval: false
  ask:
    port: api
    token: MOLTIS_PASSWORD
    login_path: /api/auth/login
    login: {password: $token}
    path: /api/rpc
    body: {method: chat.send, params: {text: $question, _session_key: $session}}
    later:
      poll: {method: chat.peek, params: {_session_key: $session, sessionKey: $session}}
      busy: payload.active
      collect: {method: chat.history, params: {_session_key: $session}}
      done: payload.-1.durationMs
    answer: payload.-1.content
  doors:
    - {port: api, what: Web interface, login: Enter the password., token: MOLTIS_PASSWORD}
