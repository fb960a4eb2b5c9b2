---
argument_specs:
  main:
    short_description: Serve a chat model with llama.cpp
    description: List it in paddock_services, or use it alone. See docs/inference.md.
    options:
      local_llm_state:
        description: Whether it runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      local_llm_binary:
        description: The path of your own llama-server on the host.
        type: str
        default: ""
      local_llm_port:
        description: The port of its API, on 127.0.0.1.
        type: int
        default: 50080
      local_llm_env:
        description: Environment variables for the server.
        type: dict
        default: {}
      local_llm_secrets:
        description: More of those, which are never shown in a diff or a message.
        type: dict
        no_log: true
        default: {}
      local_llm_extra_args:
        description: More arguments for the server.
        type: list
        elements: str
        default: []
      local_llm_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      local_llm_network:
        description: none leaves the server no network, and host gives it the host's.
        type: str
        choices: [none, host]
        default: none
      local_llm_sha256:
        description: The digest of the release archive. Empty means the one that GitHub gave at first install.
        type: str
        default: ""
      local_llm_device:
        description: auto, cpu, gpu, or a card's number or PCI address.
        type: str
        default: auto
      local_llm_backend:
        description: How it talks to the card.
        type: str
        choices: [auto, cpu, cuda, rocm, sycl, vulkan]
        default: auto
      local_llm_threads:
        description: How many threads compute.
        type: raw
        default: auto
      local_llm_version:
        description: The llama.cpp build number. auto is the one that Paddock pins for the source.
        type: str
        default: auto
      local_llm_source:
        description: Where llama-server comes from. conda-forge's build runs on more machines, and is slower.
        type: str
        choices: [release, conda-forge]
        default: release
      local_llm_model:
        description: auto, or a GGUF as hf:owner/repository/file@revision, a URL, or a path on the host.
        type: str
        default: auto
      local_llm_model_sha256:
        description: Its digest. A URL needs one. Empty means the one that Hugging Face gave at first install.
        type: str
        default: ""
      local_llm_context:
        description: Tokens of context for each slot. auto is up to 80,000.
        type: raw
        default: auto
      local_llm_slots:
        description: How many requests are served at once. auto is up to 3.
        type: raw
        default: auto
      local_llm_cache_type:
        description: The type of the KV cache. auto is f16 or, to fit more, q8_0.
        type: str
        choices: [auto, f16, q8_0, q4_0]
        default: auto
      local_llm_batch:
        description: How many tokens of a prompt are computed at a time.
        type: int
        default: 512
      local_llm_gpu_layers:
        description: How many layers go on the card. auto is all of them.
        type: raw
        default: auto
      local_llm_vision:
        description: Whether a model from the catalogue comes with its vision projector.
        type: bool
        default: true
      local_llm_mmproj:
        description: The vision projector of your own model, given like the model.
        type: str
        default: ""
      local_llm_mmproj_sha256:
        description: Its digest, which a URL needs.
        type: str
        default: ""
      local_llm_chat_template:
        description: A Jinja chat template file, for a model whose own has no tool calls.
        type: str
        default: ""
      local_llm_chat_template_sha256:
        description: Its digest, which a URL needs.
        type: str
        default: ""
      local_llm_idle_seconds:
        description: Free its memory after this long without a request. 0 means never.
        type: int
        default: 0
      local_llm_metrics:
        description: Whether to serve Prometheus metrics at /metrics.
        type: bool
        default: true
      local_llm_side_model:
        description: A second, small model for cheap side jobs, given like the model. Empty means none.
        type: str
        default: ""
      local_llm_side_model_sha256:
        description: Its digest. A URL needs one. Empty means the one that Hugging Face gave at first install.
        type: str
        default: ""
      local_llm_side_port:
        description: The port of the side model's API, on 127.0.0.1.
        type: int
        default: 50081
      local_llm_side_context:
        description: Its tokens of context. auto is up to 32,768.
        type: raw
        default: auto
      local_llm_side_device:
        description: Its device, given like local_llm_device.
        type: str
        default: auto
