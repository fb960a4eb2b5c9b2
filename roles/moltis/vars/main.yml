---
__moltis_release: "{{ paddock_github_url }}/moltis-org/moltis/releases/download/{{ moltis_version }}"
__moltis_file: "{{ __moltis_release }}/moltis-{{ moltis_version }}"
__moltis_day_and_weekday: '\s*\S+\s+\S+\s+[^*\s]\S*\s+\S+\s+[^*\s]'

__moltis_service:
  name: moltis
  summary: Moltis assistant
  assistant: true
  refusals:
    - when: "{{ moltis_schedules.values() | map(attribute='cron', default='') | map('string')
        | select('match', __moltis_day_and_weekday) | list | length > 0 }}"
      message: >-
        moltis_schedules: given both a day and a weekday, it would run only when they coincide. Put * for one of them.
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
        glibc: "2.38"  # It is built on Ubuntu 24.04.
        sha256: "{{ moltis_sha256 }}"
  packages: [libgomp1]
  # With a config that it cannot load, it would run on its defaults.
  setup:
    - [{$ref: program}, config, check]
    - [{$ref: python}, -I, /etc/paddock/schedules.py, /etc/paddock/schedules.json, .moltis/cron/jobs.json]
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
  support:
    # On Discord and Slack, anybody may use its slash commands.
    takes: {telegram: [], matrix: [], mcp_servers: [], instructions: [], skills: [], schedules: []}
    direct: [telegram]
    tries_once: [telegram, matrix, mcp_servers]
    skills_folder: .moltis/skills
  memory_mb: 250
  tokens: [MOLTIS_PASSWORD]
  environment:
    # Named, so that it prefers no moltis.toml in the working folder.
    MOLTIS_CONFIG_DIR: {$join: [{$ref: home}, /.config/moltis]}
    MOLTIS_DATA_DIR: {$join: [{$ref: home}, /.moltis]}
    MOLTIS_SHARE_DIR: {$join: [{$ref: program.folder}, /share/moltis]}
    # At the next level, messages are logged. Matrix's library would warn at every poll that keys have no backup.
    RUST_LOG: warn,matrix_sdk_crypto::backups=error
  seeds:
    - {path: .moltis/.onboarded, once: true}
    # It takes settings from this file, which its own agent can write to.
    - {path: .env, content: ""}
    - {path: .moltis/AGENTS.md, content: {$ref: instructions}, section: true}
    - path: /etc/paddock/schedules.py
      content: "{{ lookup('ansible.builtin.file', role_path ~ '/files/schedules.py') }}"
    - path: /etc/paddock/schedules.json
      content: {zone: {$ref: timezone}, schedules: {$ref: schedules}, timeout: "{{ moltis_timeout }}"}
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
      user: {$if: timezone, timezone: {$ref: timezone}}
      providers:
        custom-local:
          base_url: {$ref: chat.url}
          # Without a key, the provider is skipped in silence.
          api_key: {$ref: chat.key}
          models: [{$ref: chat.model}]
          fetch_models: false
          model_overrides:
            $named: [{name: {$ref: chat.model}, context_window: {$ref: chat.context}}]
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
        exec:
          approval_mode: never
          default_timeout_secs: "{{ __service_tool_seconds }}"
          sandbox: {mode: "off", backend: restricted-host, packages: []}
        # It would pull an image at each start.
        browser: {enabled: false}
      mcp:
        servers:
          $named:
            - $if: tools
              name: paddock
              transport: streamable-http
              url: "{{ __service_tools_url }}"
              headers: {Authorization: "{{ __service_tools_authorization }}"}
              request_timeout_secs: "{{ moltis_timeout }}"
            - $each: mcp.commands
              $as:
                {name: {$ref: item.name}, command: {$ref: item.command}, args: {$ref: item.args},
                 request_timeout_secs: "{{ __service_tool_seconds }}"}
            - $each: mcp.urls
              $as:
                {name: {$ref: item.name}, transport: streamable-http, url: {$ref: item.url},
                 headers: {$ref: item.headers}, request_timeout_secs: "{{ __service_tool_seconds }}"}
      # In a group it would answer every member. No two accounts may have one name, whatever their channels.
      channels:
        telegram:
          $if: telegram
          telegram:
            token: {$ref: telegram.token}
            dm_policy: allowlist
            allowlist: {$ref: telegram.senders}
            group_policy: disabled
            otp_self_approval: false
        matrix:
          $if: matrix
          matrix:
            homeserver: {$ref: matrix.url}
            user_id: {$ref: matrix.account}
            access_token: {$ref: matrix.token}
            dm_policy: allowlist
            user_allowlist: {$ref: matrix.senders}
            room_policy: disabled
            auto_join: allowlist
            otp_self_approval: false
        signal:
          $if: signal.url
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
