---
paddock_user: ai
paddock_services: [local_llm, nanobot]

local_llm_source: conda-forge
local_llm_model: /srv/small-models/chat.gguf
# The small model was trained on 8,192 tokens, which is less than NanoBot insists on, and it rambles.
local_llm_extra_args: [--override-kv, "llama.context_length=int:65536", --n-predict, "40"]

nanobot_private_mounts: [diary]
nanobot_config:
  agents:
    defaults:
      temperature: 0
