---
paddock_user: ai
paddock_services:
  [local_llm, local_embedding, local_rerank, local_speech_to_text, local_text_to_speech, nanobot, hermes, librefang]
paddock_models_port: 11400

local_llm_source: conda-forge
local_llm_model: /srv/small-models/chat.gguf
local_llm_context: 65536
local_llm_slots: 1
local_llm_cache_type: f16
# It answers best when it takes the likeliest word.
local_llm_env: {LLAMA_ARG_TOP_K: 1}
# The small model was trained on 8,192 tokens, which is less than the assistants insist on.
local_llm_extra_args: [--override-kv, "llama.context_length=int:65536"]

local_embedding_source: conda-forge
local_embedding_model: /srv/small-models/embedding.gguf

local_rerank_source: conda-forge
local_rerank_model: /srv/small-models/rerank.gguf

local_speech_to_text_source: conda-forge
local_speech_to_text_model: /srv/small-models/whisper.bin
# Listening to 8 seconds at a time instead of 30 makes this slow build ten times quicker on short clips.
local_speech_to_text_extra_args: [--audio-ctx, "384"]

nanobot_private_mounts: [diary]
nanobot_config:
  agents:
    defaults:
      temperature: 0
      # The small model rambles, and would hold its one slot for an hour to summarise an idle conversation.
      idleCompactAfterMinutes: 0
      maxTokens: 64

hermes_config:
  model: {max_tokens: 64}
  auxiliary:
    title_generation: {enabled: false}

librefang_max_tokens: 64
librefang_config:
  # Otherwise the time of day follows each question, and the small model answers that instead.
  stable_prefix_mode: true
  proactive_memory: {auto_memorize: false}

# The demo reaches nothing outside. `paddock egress NAME` shows what an assistant tries.
nanobot_network: allowlist
hermes_network: allowlist
librefang_network: allowlist
