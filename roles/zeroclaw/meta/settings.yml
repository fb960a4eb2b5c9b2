---
summary: Run the ZeroClaw assistant on the local services
page: assistants/zeroclaw.md
groups: [service, assistant, archive, signal]
example:
  after: [local_llm]
  vars:
    zeroclaw_network: none
options:
  version: {default: "0.8.4"}
  binary:
    description: The path of your own zeroclaw on the host. Signal and PostgreSQL need one that is built with them.
  port: {description: "The port of the gateway and the dashboard, on 127.0.0.1.", default: 42617}
  secrets: {description: "Like zeroclaw_env, but never shown. ZEROCLAW_TOKEN here replaces the generated one."}
  extra_args: {description: More arguments for `zeroclaw daemon`.}
  database:
    description: Where its memory is kept. postgresql needs a zeroclaw_binary with the memory-postgres feature.
    type: str
    choices: [embedded, postgresql]
    default: embedded
