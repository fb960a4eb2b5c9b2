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
__zeroclaw_day_and_weekday: '\s*\S+\s+\S+\s+[^*\s]\S*\s+\S+\s+[^*\s]'
# A list is left out while there is nothing for it, so that what was added in the dashboard stays.
__zeroclaw_bridge: {$if: tools, $then: [paddock]}
__zeroclaw_bundles:
  - {$if: tools, $then: paddock}
  - {$if: mcp.commands, $then: paddock_commands}
  - {$if: mcp.urls, $then: paddock_urls}
__zeroclaw_signal: {$if: signal.url, $then: [signal.main]}
__zeroclaw_channels:
  - {$if: signal.url, $then: signal.main}
  - {$if: discord, $then: discord.main}
  - {$if: matrix, $then: matrix.main}
  - {$if: email, $then: email.main}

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
    - when: "{{ zeroclaw_channels['email']['checked_by'] is defined }}"
      message: "zeroclaw_channels: email: ZeroClaw cannot check a sender. Put trust_from: true in place of checked_by."
    - when: "{{ zeroclaw_channels['email']['smtp'] | default(':465') | string | trim is not search(':465$') }}"
      message: "zeroclaw_channels: email: ZeroClaw has no STARTTLS. Write smtp like this: mail.example.org:465"
    - when: "{{ zeroclaw_instructions | length > 5000 }}"
      message: zeroclaw_instructions is longer than 5000 characters, and would be cut off. Move some into a skill.
    - when: "{{ zeroclaw_schedules.values() | map(attribute='cron', default='') | map('string')
        | select('match', __zeroclaw_day_and_weekday) | list | length > 0 }}"
      message: >-
        zeroclaw_schedules: given both a day and a weekday, it would run only when they coincide. Put * for one of them.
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
      fronted: "{{ zeroclaw_network != 'host' }}"
      # These hand a pairing code to any caller on loopback, or stop the daemon.
      blocked: [/admin/, /pair/code]
      # For the dashboard's button.
      unblocked: [/admin/reload]
  signal: {dialect: http}
  support:
    # On Telegram it tells strangers how to ask for access. Its releases are built without Slack.
    takes: {discord: [], matrix: [], email: [], mcp_servers: [], instructions: [], skills: [], schedules: []}
    tries_once: [mcp_servers]
    skills_folder: .zeroclaw/agents/main/workspace/skills
  memory_mb: 100
  tokens: [ZEROCLAW_TOKEN]
  environment:
    NO_COLOR: 1
    # At the next level, its answers are logged. Matrix's library would warn at every poll that keys have no backup.
    RUST_LOG: warn,matrix_sdk_crypto::backups=error
  seeds:
    # It reads 6000 characters of each such file, and of its own text this one has the least.
    - {path: .zeroclaw/agents/main/workspace/USER.md, content: {$ref: instructions}, section: true}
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
              $join:
                ["postgres://", {$ref: name}, ":", {$ref: postgresql.key}, "@127.0.0.1:", {$ref: postgresql.port}, /,
                 {$ref: name}]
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
          - $each: mcp.commands
            $as:
              {name: {$ref: item.name}, transport: stdio, command: {$ref: item.command}, args: {$ref: item.args},
               tool_timeout_secs: "{{ __service_tool_seconds }}"}
          - $each: mcp.urls
            $as:
              {name: {$ref: item.name}, transport: http, url: {$ref: item.url}, headers: {$ref: item.headers},
               tool_timeout_secs: "{{ __service_tool_seconds }}"}
      # An agent has only the servers of its bundles.
      mcp_bundles:
        paddock: {$if: tools, servers: [paddock]}
        paddock_commands: {$if: mcp.commands, servers: [{$each: mcp.commands, $as: {$ref: item.name}}]}
        paddock_urls: {$if: mcp.urls, servers: [{$each: mcp.urls, $as: {$ref: item.name}}]}
      # Otherwise it leaves out a skill that has a shell script.
      skills: "{{ {'open_skills_enabled': false} | combine({'allow_scripts': true} if zeroclaw_skills else {}) }}"
      cron:
        $if: schedules
        $named:
          - $each: schedules
            $as:
              name: {$ref: item.name}
              job_type: agent
              prompt: {$ref: item.prompt}
              schedule: {kind: cron, expr: {$ref: item.cron}, tz: {$if: timezone, $ref: timezone}}
              delivery:
                $if: item.channel
                mode: announce
                channel: {$join: [{$ref: item.channel}, .main]}
                to: {$ref: item.to}
                $else: {mode: none}
      risk_profiles:
        main:
          # The sandbox is the boundary. Under supervised, a turn over the API has nobody to approve its commands.
          level: full
          shell_env_passthrough: {$ref: shell.variables}
          allowed_commands: ["*"]
          block_high_risk_commands: false
          allowed_roots:
            [{$if: shared, $ref: shared}, {$ref: private}, {$if: shared, $then: ~/agent-shared}, ~/agent-private,
             {$each: mounts.rw}, {$each: mounts.ro}]
      runtime_profiles:
        main:
          agentic: true
          max_context_tokens: {$ref: chat.context}
          # Its own limits are 20 calls of tools an hour, 10 in a turn, and a minute for a command.
          max_actions_per_hour: 10000
          max_tool_iterations: 50
          shell_timeout_secs: "{{ __service_tool_seconds }}"
      agents:
        main:
          model_provider: llamacpp.local
          classifier_provider: {$if: side-chat, $then: llamacpp.side}
          risk_profile: main
          runtime_profile: main
          transcription_provider: {$if: transcription, $then: local_whisper.local}
          tts_provider: {$if: speech, $then: openai.local}
          mcp_bundles: "{{ __zeroclaw_bundles if zeroclaw_mcp_servers or zeroclaw_browser else __zeroclaw_bridge }}"
          channels: "{{ __zeroclaw_channels if zeroclaw_channels else __zeroclaw_signal }}"
          cron_jobs: {$if: schedules, $then: [{$each: schedules, $as: {$ref: item.name}}]}
      channels:
        message_timeout_secs: "{{ zeroclaw_timeout }}"
        signal:
          $if: signal.url
          main: {enabled: true, http_url: {$ref: signal.url}, account: {$ref: signal.account}, dm_only: true}
        discord:
          $if: discord
          main: {enabled: true, bot_token: {$ref: discord.token}}
        matrix:
          $if: matrix
          main:
            enabled: true
            homeserver: {$ref: matrix.url}
            user_id: {$ref: matrix.account}
            access_token: {$ref: matrix.token}
        email:
          $if: email
          main:
            enabled: true
            from_address: {$ref: email.account}
            imap_host: {$ref: email.imap_host}
            imap_port: {$ref: email.imap_port}
            smtp_host: {$ref: email.smtp_host}
            smtp_port: {$ref: email.smtp_port}
            smtp_tls: true
            username: {$ref: email.username}
            password: {$ref: email.password}
      peer_groups:
        owners: {$if: signal.url, channel: signal.main, agents: [main], external_peers: {$ref: signal.senders}}
        discord_owners: {$if: discord, channel: discord.main, agents: [main], external_peers: {$ref: discord.senders}}
        matrix_owners: {$if: matrix, channel: matrix.main, agents: [main], external_peers: {$ref: matrix.senders}}
        email_owners: {$if: email, channel: email.main, agents: [main], external_peers: {$ref: email.senders}}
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
