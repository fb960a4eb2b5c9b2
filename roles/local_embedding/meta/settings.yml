---
summary: Serve text embeddings with llama.cpp
page: inference.md
groups: [service, archive, inference, llama_server]
example:
  vars:
    local_embedding_device: cpu
options:
  port: {default: 50082}
  context: {description: "The longest input, in tokens. auto is up to 8,192."}
  pooling:
    description: How token vectors become one. auto is as the model says.
    type: str
    choices: [auto, mean, cls, last]
    default: auto
  confirm_change:
    description: Allows another model or pooling, which spoils stored vectors. Give it for one run, with -e.
    type: bool
    default: false
