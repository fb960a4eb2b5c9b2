---
__nanoclaw_service:
  name: nanoclaw
  summary: NanoClaw assistant
  assistant: true
  refusals:
    - when: "{{ not nanoclaw_engine_socket }}"
      message: >-
        NanoClaw runs its agents in containers, and whoever can use a container engine can leave the sandbox. To
        accept that, set nanoclaw_engine_socket, for example to /run/docker.sock. See docs/assistants/nanoclaw.md.
  program: {source: path}
  folder: "{{ nanoclaw_checkout }}"
  mounts: ["{{ nanoclaw_checkout }}:rw"]
  sockets: ["{{ nanoclaw_engine_socket }}"]
  host_ports: "{{ nanoclaw_host_ports }}"
  setup:
    - [/bin/sh, -c, "{{ lookup('ansible.builtin.file', role_path ~ '/files/before-start.sh') }}", sh,
       "{{ nanoclaw_version }}"]
  processes:
    - [dist/index.js]
  write_execute: true
  ports:
    webhook:
      number: "{{ nanoclaw_port }}"
      variable: nanoclaw_port
      health: ""
      fenced: its webhook server listens on every address. List what it needs in nanoclaw_host_ports instead.
    control:
      number: 0
      variable: ""
      socket: /proc/self/cwd/data/ncl.sock
      health: ""
      ping: "{\"id\": \"paddock\", \"command\": \"help\", \"args\": {}}\n"
      pong: paddock
  signal: {dialect: tcp, attachments_on_disk: true}
  memory_mb: 200
  environment:
    DOCKER_HOST: {$join: ["unix://", {$each: sockets}]}
    NANOCLAW_NO_DIAGNOSTICS: 1
    WEBHOOK_PORT: "{{ nanoclaw_port }}"
    SIGNAL_ACCOUNT: {$ref: signal.account, default: ""}
    SIGNAL_TCP_HOST: {$ref: signal.host, default: ""}
    SIGNAL_TCP_PORT: {$ref: signal.port, default: ""}
    SIGNAL_DATA_DIR: {$ref: signal.data, default: ""}
    SIGNAL_MANAGE_DAEMON: "false"
  ask:
    command: [node_modules/tsx/dist/cli.mjs, scripts/chat.ts, $question]
    answer: (.*)
  doors:
    - {port: webhook, what: Webhooks, path: /webhook/, login: Each channel checks its own signature.}
