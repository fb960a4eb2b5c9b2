---
argument_specs:
  main:
    short_description: Serve a chat model with llama.cpp
    options:
      local_llm_state:
        description: Whether the server runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      local_llm_version:
        description: The llama.cpp build number.
        type: str
        default: "9222"
      local_llm_binary:
        description: The path of your own llama-server on the host.
        type: str
        default: ""
      local_llm_port:
        description: The port of the OpenAI-style API, on 127.0.0.1.
        type: int
        default: 50080
      local_llm_env:
        description: Environment variables for the server.
        type: dict
        default: {}
      local_llm_secrets:
        description: Like local_llm_env, but never shown in a diff or a message.
        type: dict
        no_log: true
        default: {}
      local_llm_extra_args:
        description: More arguments for llama-server.
        type: list
        elements: str
        default: []
      local_llm_profile:
        description: The sandbox profile. strict also denies memory that is both writable and executable.
        type: str
        choices: [strict, relaxed]
        default: strict
      local_llm_network:
        description: none leaves the server no network, and host gives it the host's.
        type: str
        choices: [none, host]
        default: none
      local_llm_source:
        description: Where llama-server comes from. conda-forge's build runs on more machines, and is slower.
        type: str
        choices: [release, conda-forge]
        default: release
      local_llm_sha256:
        description: The digest of the release archive. Empty means the one that GitHub gave at first install.
        type: str
        default: ""
      local_llm_model:
        description: A GGUF file, as hf:owner/repository/file@revision, a URL, or a path on the host.
        type: str
        default: hf:unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf@e87f176479d0855a907a41277aca2f8ee7a09523
      local_llm_model_sha256:
        description: The model's digest. A URL needs one. Empty means the one that Hugging Face gave at first install.
        type: str
        default: ""
      local_llm_context:
        description: Tokens of context for each slot.
        type: int
        default: 65536
      local_llm_slots:
        description: How many requests are served at once.
        type: int
        default: 1
