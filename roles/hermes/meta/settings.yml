---
summary: Run the Hermes assistant on the local services
page: assistants/hermes.md
groups: [service, assistant, web_interface, signal]
example:
  after: [local_llm]
  vars:
    hermes_private_mounts: [diary]
    hermes_network: allowlist
    hermes_allowed_domains: [github.com]
options:
  version: {description: The version of hermes-agent on PyPI., default: "0.19.0"}
  binary: {description: "The path of your own hermes on the host, in a virtual environment."}
  port: {description: "The port of the OpenAI-style API, on 127.0.0.1.", default: 8642}
  secrets: {description: "Like hermes_env, but never shown. API_SERVER_KEY here replaces the generated one."}
  extra_args: {description: More arguments for `hermes gateway run`.}
  ui: {description: Whether to serve the dashboard.}
  ui_port: {description: "The port of the dashboard, on 127.0.0.1.", default: 9119}
  config: {description: "Settings to merge over the generated config.yaml. Refer to a secret as ${NAME}."}
