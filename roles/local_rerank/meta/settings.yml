---
summary: Rank documents with llama.cpp
page: inference.md
groups: [service, archive, inference, llama_server]
example:
  vars:
    local_rerank_idle_seconds: 600
options:
  port: {default: 50086}
  context: {description: "The longest query and document together, in tokens. auto is up to 8,192."}
