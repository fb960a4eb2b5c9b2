---
summary: Run the NanoBot assistant on the local services
page: assistants/nanobot.md
groups: [service, assistant, web_interface, signal]
example:
  after: [local_llm]
  vars:
    nanobot_private_mounts: [diary]
    nanobot_config: {agents: {defaults: {timezone: Europe/Oslo}}}
options:
  version: {description: The version of nanobot-ai on PyPI., default: "0.3.5"}
  binary: {description: "The path of your own nanobot on the host, in a virtual environment."}
  port: {description: "The gateway's health port, on 127.0.0.1.", default: 8790}
  secrets: {description: "Like nanobot_env, but never shown. NANOBOT_API_TOKEN here replaces the generated one."}
  extra_args: {description: More arguments for `nanobot gateway`.}
  profile: {description: "The sandbox profile. Under strict, NanoBot's shell tool has no inner sandbox of its own."}
  api_port: {description: "The port of the OpenAI-style API, on 127.0.0.1.", type: int, default: 8900}
  ui_port: {default: 8765}
  config: {description: "Settings to merge over the generated config.json. Refer to a secret as ${NAME}."}
