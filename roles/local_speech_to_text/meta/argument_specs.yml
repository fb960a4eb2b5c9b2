---
argument_specs:
  main:
    short_description: Transcribe speech with whisper.cpp
    description: List it in paddock_services, or use it alone. See docs/inference.md.
    options:
      local_speech_to_text_state:
        description: Whether it runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      local_speech_to_text_binary:
        description: The path of your own whisper-server, which may use a GPU, on the host.
        type: str
        default: ""
      local_speech_to_text_port:
        description: The port of its API, on 127.0.0.1.
        type: int
        default: 50090
      local_speech_to_text_env:
        description: Environment variables for the server.
        type: dict
        default: {}
      local_speech_to_text_secrets:
        description: More of those, which are never shown in a diff or a message.
        type: dict
        no_log: true
        default: {}
      local_speech_to_text_extra_args:
        description: More arguments for the server.
        type: list
        elements: str
        default: []
      local_speech_to_text_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      local_speech_to_text_network:
        description: It has no network, because its engine has routes that must stay closed.
        type: str
        choices: [none]
        default: none
      local_speech_to_text_sha256:
        description: The digest of the release archive. Empty means the one that GitHub gave at first install.
        type: str
        default: ""
      local_speech_to_text_device:
        description: auto, cpu, gpu, or a card's number or PCI address.
        type: str
        default: auto
      local_speech_to_text_backend:
        description: How it talks to the card.
        type: str
        choices: [auto, cpu, cuda, rocm, sycl, vulkan]
        default: auto
      local_speech_to_text_threads:
        description: How many threads compute.
        type: raw
        default: auto
      local_speech_to_text_version:
        description: The whisper.cpp release. auto is the one that Paddock pins for the source.
        type: str
        default: auto
      local_speech_to_text_source:
        description: Where whisper-server comes from. Both builds use the CPU only.
        type: str
        choices: [release, conda-forge]
        default: release
      local_speech_to_text_model:
        description: auto, or a ggml file as hf:owner/repository/file@revision, a URL, or a path on the host.
        type: str
        default: auto
      local_speech_to_text_model_sha256:
        description: Its digest. A URL needs one. Empty means the one that Hugging Face gave at first install.
        type: str
        default: ""
      local_speech_to_text_language:
        description: The spoken language, such as de, for requests that name none. auto detects it.
        type: str
        default: auto
