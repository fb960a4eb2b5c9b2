---
__picoclaw_release: "{{ paddock_github_url }}/sipeed/picoclaw/releases/download/v{{ picoclaw_version }}"
__picoclaw_download: &download
  checksums_url: "{{ __picoclaw_release }}/picoclaw_{{ picoclaw_version }}_checksums.txt"
  release_url: "{{ paddock_github_api_url }}/repos/sipeed/picoclaw/releases/tags/v{{ picoclaw_version }}"
  sha256: "{{ picoclaw_sha256 }}"

__picoclaw_ports:
  gateway: {number: "{{ picoclaw_port }}", variable: picoclaw_port}
__picoclaw_ui_port:
  ui: {number: "{{ picoclaw_ui_port }}", variable: picoclaw_ui_port, health: /api/auth/status}
__picoclaw_doors:
  - port: gateway
    what: Chat over WebSocket
    scheme: ws
    path: /pico/ws
    login: Send the token as a bearer token.
    token: PICOCLAW_CHANNELS_PICO_TOKEN
  - {port: ui, what: Web interface, login: Enter the password., token: PICOCLAW_UI_PASSWORD}

# The gateway sends its errors to a file. Its last ones are copied to the journal when it fails.
__picoclaw_gateway: |
  trap : TERM
  "$0" "$@" || { status=$?; tail -n 30 .picoclaw/logs/gateway_panic.log >&2; exit $status; }
# A launcher that finds no gateway starts one of its own, and would not restart it. So it waits for this one.
__picoclaw_launcher: |
  until test -s .picoclaw/.picoclaw.pid; do sleep 0.2; done
  exec "$0-launcher" "$@"
__picoclaw_commands:
  - [/bin/sh, -c, "{{ __picoclaw_gateway }}", {$ref: program}, gateway]
  - [/bin/sh, -c, "{{ __picoclaw_launcher }}", {$ref: program}, -no-browser, -console, -host, 127.0.0.1,
     -port, "{{ picoclaw_ui_port }}"]

__picoclaw_service:
  name: picoclaw
  summary: PicoClaw assistant
  assistant: true
  program:
    source: archive
    version: "{{ picoclaw_version }}"
    executable: picoclaw
    beside: [picoclaw-launcher]
    disk_mb: 200
    archives:
      x86_64: {<<: *download, url: "{{ __picoclaw_release }}/picoclaw_Linux_x86_64.tar.gz"}
      aarch64: {<<: *download, url: "{{ __picoclaw_release }}/picoclaw_Linux_arm64.tar.gz"}
  # Process numbers begin again in every sandbox, so an old one can seem to be alive.
  setup:
    - [rm, -f, .picoclaw/.picoclaw.pid]
  processes: []
  commands: "{{ __picoclaw_commands[: 2 if picoclaw_ui else 1] }}"
  ports: "{{ __picoclaw_ports | combine(__picoclaw_ui_port if picoclaw_ui else {}) }}"
  needs:
    chat: {role: local_llm, at_least: {context: 32768}}
    side-chat: "{{ __service_optional['side-chat'] }}"
    transcription: "{{ __service_optional['transcription'] }}"
    speech: "{{ __service_optional['speech'] }}"
    tools: "{{ __service_optional['tools'] }}"
  offers:
    picoclaw: {port: gateway, routes: [/health, /pico/ws], key: PICOCLAW_CHANNELS_PICO_TOKEN, fronted: false}
  support:
    takes:
      {telegram: [], discord: [], slack: [], matrix: [], mcp_servers: [], instructions: [], skills: [], schedules: []}
    tries_once: [telegram, discord, slack, matrix, mcp_servers]
    skills_folder: .picoclaw/workspace/skills
  memory_mb: 100
  tokens: [PICOCLAW_CHANNELS_PICO_TOKEN, PICOCLAW_UI_PASSWORD]
  environment:
    PICOCLAW_BINARY: {$ref: program}
    NO_COLOR: 1
    # A token in the config would lose to the copy that the launcher keeps in .security.yml.
    PICOCLAW_CHANNELS_TELEGRAM_TOKEN: {$ref: telegram.token, default: ""}
    PICOCLAW_CHANNELS_DISCORD_TOKEN: {$ref: discord.token, default: ""}
    PICOCLAW_CHANNELS_SLACK_BOT_TOKEN: {$ref: slack.token, default: ""}
    PICOCLAW_CHANNELS_SLACK_APP_TOKEN: {$ref: slack.app_token, default: ""}
    PICOCLAW_CHANNELS_MATRIX_ACCESS_TOKEN: {$ref: matrix.token, default: ""}
  homes: [.picoclaw/workspace]
  seeds:
    # The launcher makes this its password before it listens, unless it has one.
    - {path: .picoclaw/launcher-config.json, content: {launcher_token: {$secret: PICOCLAW_UI_PASSWORD}}}
    # It always reads this one. Of AGENT.md and AGENTS.md, the first hides the second.
    - {path: .picoclaw/workspace/USER.md, content: {$ref: instructions}, section: true}
    - path: .picoclaw/workspace/cron/jobs.json
      lists: {jobs: id}
      content:
        $if: schedules
        jobs:
          - $each: schedules
            $as:
              id: {$ref: item.id}
              name: {$ref: item.name}
              enabled: true
              # It goes by TZ, whatever zone a job names.
              schedule: {kind: cron, expr: {$ref: item.cron}}
              payload:
                {kind: agent_turn, message: {$ref: item.prompt}, channel: {$ref: item.channel}, to: {$ref: item.to}}
        $else: {}
  config:
    path: .picoclaw/config.json
    validate: [status]
    complaint: "(?s)Error loading config.*"
    lists: {model_list: model_name, isolation.expose_paths: source}
    content:
      # Under a lower number, the file is migrated.
      version: 3
      agents:
        defaults:
          model_name: chat
          workspace: {$join: [{$ref: home}, /.picoclaw/workspace]}
          # Its guard would refuse any command that names the shared folder. The sandbox is the boundary.
          restrict_to_workspace: false
          context_window: {$ref: chat.context}
          max_tokens: 8192
          routing: {$if: side-chat, light_model: side}
      model_list:
        - model_name: chat
          provider: openai
          model: {$ref: chat.model}
          api_base: {$ref: chat.url}
          api_keys: [{$ref: chat.key}]
          request_timeout: "{{ picoclaw_timeout }}"
        - $if: side-chat
          model_name: side
          provider: openai
          model: {$ref: side-chat.model}
          api_base: {$ref: side-chat.url}
          api_keys: [{$ref: side-chat.key}]
          request_timeout: "{{ picoclaw_timeout }}"
        # It transcribes only with a model that has whisper in its name, and a key.
        - $if: transcription
          model_name: transcription
          provider: openai
          model: {$ref: transcription.model}
          api_base: {$ref: transcription.url}
          api_keys: [{$ref: transcription.key}]
        - $if: speech
          model_name: speech
          provider: openai
          model: {$ref: speech.model}
          api_base: {$ref: speech.url}
          api_keys: [{$ref: speech.key}]
      voice:
        model_name: {$if: transcription, $then: transcription}
        tts_model_name: {$if: speech, $then: speech}
      gateway: {host: 127.0.0.1, port: "{{ picoclaw_port }}"}
      channel_list:
        pico: {type: pico, enabled: true, settings: {token: {$secret: PICOCLAW_CHANNELS_PICO_TOKEN}}}
        telegram:
          $if: telegram
          type: telegram
          enabled: true
          allow_from: {$ref: telegram.senders}
          settings: {base_url: {$ref: telegram.url}}
        discord: {$if: discord, type: discord, enabled: true, allow_from: {$ref: discord.senders}}
        slack: {$if: slack, type: slack, enabled: true, allow_from: {$ref: slack.senders}}
        matrix:
          $if: matrix
          type: matrix
          enabled: true
          # It takes what comes before the first colon for the channel's name.
          allow_from: [{$each: matrix.senders, $as: {$join: ["matrix:", {$ref: item}]}}]
          settings: {homeserver: {$ref: matrix.url}, user_id: {$ref: matrix.account}, join_on_invite: true}
      isolation:
        # It is off unless the user turns it on: it mounts /bin/sh, a link, which bubblewrap may refuse.
        expose_paths:
          - {$if: shared, source: {$ref: shared}, mode: rw}
          - {source: {$ref: private}, mode: rw}
          - {$each: mounts.rw, $as: {source: {$ref: item}, mode: rw}}
          - {$each: mounts.ro, $as: {source: {$ref: item}, mode: ro}}
          - {$each: shell.folders, $as: {source: {$ref: item}, mode: ro}}
      tools:
        send_tts: {enabled: {$ref: speech, default: false}}
        exec: {timeout_seconds: "{{ __service_tool_seconds }}"}
        install_skill: {enabled: false}
        mcp:
          enabled: true
          servers:
            $named:
              - $if: tools
                name: paddock
                enabled: true
                type: http
                url: "{{ __service_tools_url }}"
                headers: {Authorization: "{{ __service_tools_authorization }}"}
              - $each: mcp.commands
                $as: {name: {$ref: item.name}, enabled: true, command: {$ref: item.command}, args: {$ref: item.args}}
              - $each: mcp.urls
                $as:
                  name: {$ref: item.name}
                  enabled: true
                  type: http
                  url: {$ref: item.url}
                  headers: {$ref: item.headers}
  ask:
    command: [agent, --session, $session, --message=$question]
    answer: "\n\U0001F99E (.*)"
  doors: "{{ __picoclaw_doors[: 2 if picoclaw_ui else 1] }}"
