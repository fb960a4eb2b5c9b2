---
local_llm_state: started
local_llm_version: "9222"
local_llm_binary: ""
local_llm_port: 50080
local_llm_env: {}
local_llm_secrets: {}
local_llm_extra_args: []
local_llm_profile: strict
local_llm_network: none
local_llm_source: release
local_llm_sha256: ""
local_llm_model: hf:unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf@e87f176479d0855a907a41277aca2f8ee7a09523
local_llm_model_sha256: ""
local_llm_context: 65536
local_llm_slots: 1
