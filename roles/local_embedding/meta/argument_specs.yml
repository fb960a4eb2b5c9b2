---
argument_specs:
  main:
    short_description: Serve text embeddings with llama.cpp
    description: List it in paddock_services, or use it alone. See docs/inference.md.
    options:
      local_embedding_state:
        description: Whether it runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      local_embedding_binary:
        description: The path of your own llama-server on the host.
        type: str
        default: ""
      local_embedding_port:
        description: The port of its API, on 127.0.0.1.
        type: int
        default: 50082
      local_embedding_env:
        description: Environment variables for the server.
        type: dict
        default: {}
      local_embedding_secrets:
        description: More of those, which are never shown in a diff or a message.
        type: dict
        no_log: true
        default: {}
      local_embedding_extra_args:
        description: More arguments for the server.
        type: list
        elements: str
        default: []
      local_embedding_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      local_embedding_network:
        description: none leaves the server no network, and host gives it the host's.
        type: str
        choices: [none, host]
        default: none
      local_embedding_sha256:
        description: The digest of the release archive. Empty means the one that GitHub gave at first install.
        type: str
        default: ""
      local_embedding_device:
        description: auto, cpu, gpu, or a card's number or PCI address.
        type: str
        default: auto
      local_embedding_backend:
        description: How it talks to the card.
        type: str
        choices: [auto, cpu, cuda, rocm, sycl, vulkan]
        default: auto
      local_embedding_threads:
        description: How many threads compute.
        type: raw
        default: auto
      local_embedding_version:
        description: The llama.cpp build number. auto is the one that Paddock pins for the source.
        type: str
        default: auto
      local_embedding_source:
        description: Where llama-server comes from. conda-forge's build runs on more machines, and is slower.
        type: str
        choices: [release, conda-forge]
        default: release
      local_embedding_model:
        description: auto, or a GGUF as hf:owner/repository/file@revision, a URL, or a path on the host.
        type: str
        default: auto
      local_embedding_model_sha256:
        description: Its digest. A URL needs one. Empty means the one that Hugging Face gave at first install.
        type: str
        default: ""
      local_embedding_context:
        description: The longest input, in tokens. auto is up to 8,192.
        type: raw
        default: auto
      local_embedding_pooling:
        description: How token vectors become one. auto is as the model says.
        type: str
        choices: [auto, mean, cls, last]
        default: auto
      local_embedding_idle_seconds:
        description: Free its memory after this long without a request. 0 means never.
        type: int
        default: 0
      local_embedding_confirm_change:
        description: Allows another model or pooling, which spoils stored vectors. Give it for one run, with -e.
        type: bool
        default: false
