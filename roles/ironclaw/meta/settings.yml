---
summary: Run the IronClaw assistant on the local chat model
page: assistants/ironclaw.md
groups: [service, assistant, archive]
example:
  after: [local_llm]
  vars:
    ironclaw_port: 8081
options:
  version: {default: "1.3.0"}
  port: {description: "The port of the API and the web interface, on 127.0.0.1.", default: 8080}
  secrets:
    description: Like ironclaw_env, but never shown. IRONCLAW_REBORN_WEBUI_TOKEN here replaces the generated one.
  extra_args: {description: More arguments for `ironclaw serve`.}
  database:
    description: Where its data is kept. Nothing is carried over from one to the other.
    type: str
    choices: [embedded, postgresql]
    default: embedded
  config: {description: "Settings to merge over the generated config.toml, which takes no secrets."}
