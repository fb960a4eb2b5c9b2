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
  refusals:
    - when: "{{ nanobot_binary is truthy and nanobot_python_packages is truthy }}"
      message: nanobot_python_packages cannot add to your own nanobot_binary. Install them in its environment yourself.
  program:
    source: pypi
    version: "{{ nanobot_version }}"
    executable: bin/nanobot
    requirements: ["nanobot-ai[api]=={{ nanobot_version }}"]
    constraints: "{{ __service_constraints }}"
    disk_mb: 900
  processes:
    - [gateway, --foreground]
    - [serve]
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
  support:
    takes:
      telegram: ["python-telegram-bot[socks,webhooks]", "python-socks[asyncio]"]
      discord: [discord.py]
      slack: [slack-sdk, slackify-markdown]
      matrix: ["matrix-nio[e2e]", mistune, nh3]
      email: []
      mcp_servers: []
      instructions: []
      skills: []
      schedules: []
    tries_once: [discord]
    skills_folder: .nanobot/workspace/skills
    # It is written for the pinned version, so a program of the user's gets it only where it has to.
    wrapper: >-
      {{ lookup('ansible.builtin.file', role_path ~ '/files/wrapper.py')
         if not nanobot_binary or nanobot_channels or nanobot_signal_account else '' }}
    report: {port: gateway, path: /health, field: channels, state: state, good: running, reason: error}
  # In its inner sandbox, this is the home.
  homes: [.nanobot/workspace]
  memory_mb: 400
  tokens: [NANOBOT_API_TOKEN]
  environment:
    NANOBOT_OPENAI_COMPAT_TIMEOUT_S: "{{ nanobot_timeout }}"
    NANOBOT_STREAM_IDLE_TIMEOUT_S: "{{ nanobot_timeout }}"
    # Its tokenizer, if it can fetch it, is otherwise lost at each start.
    TIKTOKEN_CACHE_DIR: {$join: [{$ref: home}, /.cache/tiktoken]}
    PADDOCK_CHANNELS: "{{ nanobot_channels | join(',') }}"
    PADDOCK_TELEGRAM_URL: {$ref: telegram.url, default: ""}
    PYTHONUNBUFFERED: 1
    # Its tracebacks would show the values of variables, tokens and messages among them.
    LOGURU_DIAGNOSE: "NO"
  seeds:
    - {path: .nanobot/workspace/AGENTS.md, content: {$ref: instructions}, section: true}
    # ssh takes the home from the account, so its inner sandbox is shown this folder.
    - {path: .ssh/known_hosts, once: true}
    - path: .nanobot/workspace/cron/jobs.json
      lists: {jobs: id}
      content:
        $if: schedules
        jobs:
          - $each: schedules
            $as:
              id: {$ref: item.id}
              name: {$ref: item.name}
              enabled: true
              schedule: {kind: cron, expr: {$ref: item.cron}, tz: {$if: timezone, $ref: timezone}}
              # It runs a job only as a turn of some conversation.
              payload:
                $if: item.channel
                message: {$ref: item.prompt}
                sessionKey: {$join: [{$ref: item.channel}, ":", {$ref: item.to}]}
                originChannel: {$ref: item.channel}
                originChatId: {$ref: item.to}
                $else:
                  message: {$ref: item.prompt}
                  sessionKey: {$join: ["websocket:", {$ref: item.id}]}
                  originChannel: websocket
                  originChatId: {$ref: item.id}
        $else: {}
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
          timezone: {$if: timezone, $ref: timezone}
          timezoneMode: {$if: timezone, $then: manual}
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
        telegram:
          {$if: telegram, enabled: true, token: "${PADDOCK_TELEGRAM_TOKEN}", allowFrom: {$ref: telegram.senders}}
        discord: {$if: discord, enabled: true, token: "${PADDOCK_DISCORD_TOKEN}", allowFrom: {$ref: discord.senders}}
        slack:
          $if: slack
          enabled: true
          botToken: ${PADDOCK_SLACK_TOKEN}
          appToken: ${PADDOCK_SLACK_APP_TOKEN}
          allowFrom: {$ref: slack.senders}
          dm: {policy: allowlist, allowFrom: {$ref: slack.senders}}
        matrix:
          $if: matrix
          enabled: true
          homeserver: {$ref: matrix.url}
          userId: {$ref: matrix.account}
          accessToken: ${PADDOCK_MATRIX_TOKEN}
          deviceId: paddock
          # Encryption needs the id of the token's own device. With that, nanobot_config can switch it on.
          e2eeEnabled: false
          allowFrom: {$ref: matrix.senders}
        email:
          $if: email
          enabled: true
          consentGranted: true
          fromAddress: {$ref: email.account}
          imapHost: {$ref: email.imap_host}
          imapPort: {$ref: email.imap_port}
          imapUsername: {$ref: email.username}
          imapPassword: ${PADDOCK_EMAIL_PASSWORD}
          smtpHost: {$ref: email.smtp_host}
          smtpPort: {$ref: email.smtp_port}
          smtpUseSsl: {$ref: email.smtp_implicit_tls}
          smtpUsername: {$ref: email.username}
          smtpPassword: ${PADDOCK_EMAIL_PASSWORD}
          allowFrom: {$ref: email.senders}
          verifyDkim: {$if: email.checked_by, $then: true, $else: false}
          verifySpf: {$if: email.checked_by, $then: true, $else: false}
          trustedAuthservIds: [{$if: email.checked_by, $ref: email.checked_by}]
      tools:
        # The bridge, its peers and its APIs are all on its own loopback.
        ssrfWhitelist:
          - "{{ {'$if': 'tools', '$then': '127.0.0.1/32'} if nanobot_network == 'host' else '127.0.0.1/32' }}"
          - {$each: mcp.addresses}
        mcpServers:
          $named:
            - $if: tools
              name: paddock
              type: streamableHttp
              url: "{{ __service_tools_url }}"
              headers: {Authorization: "{{ __service_tools_authorization }}"}
              toolTimeout: "{{ nanobot_timeout }}"
            - $each: mcp.commands
              $as:
                {name: {$ref: item.name}, command: {$ref: item.command}, args: {$ref: item.args},
                 toolTimeout: "{{ __service_tool_seconds }}"}
            - $each: mcp.urls
              $as:
                {name: {$ref: item.name}, type: streamableHttp, url: {$ref: item.url}, headers: {$ref: item.headers},
                 toolTimeout: "{{ __service_tool_seconds }}"}
        exec:
          sandbox: "{{ 'bwrap' if nanobot_profile == 'relaxed' else '' }}"
          timeout: "{{ __service_tool_seconds }}"
          allowedEnvKeys: {$ref: shell.variables}
          sandboxRwBinds:
            [{$if: shared, $ref: shared}, {$ref: private}, {$each: mounts.rw}, {$join: [{$ref: home}, /.ssh]}]
          sandboxRoBinds: [{$each: shell.folders}, {$each: mounts.ro}]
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
  imports:
    folder: .nanobot
    marks: [[config.json, workspace], [config.json, sessions], [config.json, cron]]
    # Its config names the old workspace, cloud models, and channels that would fight the original for their bots.
    settings: [config.json*, .config.json.paddock, .env*, auth]
    left_out:
      the program and what it installed: [bin, bridge, cli-apps, "**/__pycache__"]
      the state of its processes: [run, "*.pid", "*.lock", sessions/*.lock, sessions/*/*.lock]
      channels' logins and paired senders: [pairing.json, matrix-store, mochat, weixin, whatsapp-auth]
      logs: [logs]
    script: "{{ lookup('ansible.builtin.file', role_path ~ '/files/moving_in.py') }}"
