---
summary: Run the PicoClaw assistant on the local services
page: assistants/picoclaw.md
groups: [service, assistant, archive, web_interface]
example:
  after: [local_llm]
  vars:
    picoclaw_ui: false
options:
  version: {default: "0.2.9"}
  binary: {description: "The path of your own picoclaw on the host, with picoclaw-launcher beside it."}
  port: {description: "The port of the gateway, on 127.0.0.1.", default: 18790}
  secrets:
    description: Like picoclaw_env, but never shown. PICOCLAW_CHANNELS_PICO_TOKEN here replaces the generated one.
  extra_args: {description: More arguments for `picoclaw gateway`.}
  ui: {description: Whether to serve the launcher's web interface.}
  ui_port: {default: 18800}
  config: {description: Settings to merge over the generated config.json.}
