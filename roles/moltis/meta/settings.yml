---
summary: Run the Moltis assistant on the local services
page: assistants/moltis.md
groups: [service, assistant, archive, signal]
example:
  after: [local_llm]
  vars:
    moltis_private_mounts: [diary]
options:
  version: {default: "20260723.03"}
  port: {description: "The port of the API and the web interface, on 127.0.0.1.", default: 13131}
  extra_args: {description: More arguments for `moltis gateway`.}
  profile: {default: strict}
  config: {description: "Settings to merge over the generated moltis.toml. Refer to a secret as ${NAME}."}
