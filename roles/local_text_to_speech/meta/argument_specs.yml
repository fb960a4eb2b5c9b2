---
argument_specs:
  main:
    short_description: Speak text with Piper, llama.cpp or qwen3-tts-server
    description: List it in paddock_services, or use it alone. See docs/inference.md.
    options:
      local_text_to_speech_state:
        description: Whether it runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      local_text_to_speech_binary:
        description: The path of your own qwen3-tts-server or llama-server on the host.
        type: str
        default: ""
      local_text_to_speech_port:
        description: The port of its API, on 127.0.0.1.
        type: int
        default: 50095
      local_text_to_speech_env:
        description: Environment variables for the server.
        type: dict
        default: {}
      local_text_to_speech_secrets:
        description: More of those, which are never shown in a diff or a message.
        type: dict
        no_log: true
        default: {}
      local_text_to_speech_extra_args:
        description: More arguments for the server.
        type: list
        elements: str
        default: []
      local_text_to_speech_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      local_text_to_speech_network:
        description: It has no network, because its engine has routes that must stay closed.
        type: str
        choices: [none]
        default: none
      local_text_to_speech_sha256:
        description: The digest of the release archive. Empty means the one that GitHub gave at first install.
        type: str
        default: ""
      local_text_to_speech_device:
        description: auto, cpu, gpu, or a card's number or PCI address.
        type: str
        default: auto
      local_text_to_speech_backend:
        description: How it talks to the card.
        type: str
        choices: [auto, cpu, cuda, rocm, sycl, vulkan]
        default: auto
      local_text_to_speech_threads:
        description: How many threads compute.
        type: raw
        default: auto
      local_text_to_speech_engine:
        description: auto is llama on a GPU and piper on the CPU, or else follows your binary or model.
        type: str
        choices: [auto, piper, llama, qwen3]
        default: auto
      local_text_to_speech_version:
        description: The version of piper-tts on PyPI.
        type: str
        default: "1.8.0"
      local_text_to_speech_llama_version:
        description: The llama.cpp build number. auto is the one that Paddock pins.
        type: str
        default: auto
      local_text_to_speech_model:
        description: auto, a GGUF, or a Piper voice with its .onnx.json beside it; as hf:..., a URL or a path.
        type: str
        default: auto
      local_text_to_speech_model_sha256:
        description: Its digest. A URL needs one. Empty means the one that Hugging Face gave at first install.
        type: str
        default: ""
      local_text_to_speech_vocoder:
        description: The second file of the model, given like it. For llama, this is the mmproj.
        type: str
        default: auto
      local_text_to_speech_vocoder_sha256:
        description: The digest of that file, or of a Piper voice's .onnx.json. A URL needs one.
        type: str
        default: ""
      local_text_to_speech_mode:
        description: gpu+min.vram has qwen3 load each part only while it is needed.
        type: str
        choices: [auto, gpu+max-throughput, gpu+min.vram, cpu-only]
        default: auto
      local_text_to_speech_pcm:
        description: Whether llama and qwen3 send the pcm format as it is made, or all at once.
        type: str
        choices: [streaming, batch]
        default: streaming
      local_text_to_speech_voice:
        description: The voice of llama or qwen3 that OpenAI's voice names stand for. Empty means the model's default.
        type: str
        default: ""
