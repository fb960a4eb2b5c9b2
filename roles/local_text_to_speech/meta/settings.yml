---
summary: Speak text with Piper, llama.cpp or qwen3-tts-server
page: speech.md
groups: [service, archive, inference]
example:
  vars:
    local_text_to_speech_engine: piper
options:
  binary: {description: The path of your own qwen3-tts-server or llama-server on the host.}
  port: {default: 50095}
  network: {description: "It has no network, because its engine has routes that must stay closed.", choices: [none]}
  engine:
    description: auto is llama on a GPU and piper on the CPU, or else follows your binary or model.
    type: str
    choices: [auto, piper, llama, qwen3]
    default: auto
  version: {description: The version of piper-tts on PyPI., default: "1.8.0"}
  source:
    description: Where llama-server comes from. build compiles it, and llama_version is then that of llama-cpp-python.
    type: str
    choices: [release, build]
    default: release
  llama_version: {description: The llama.cpp build number. auto is the one that Paddock pins., type: str, default: auto}
  model: {description: "auto, a GGUF, or a Piper voice with its .onnx.json beside it; as hf:..., a URL or a path."}
  vocoder:
    description: The second file of the model, given like it. For llama, this is the mmproj.
    type: str
    default: auto
  vocoder_sha256:
    description: The digest of that file, or of a Piper voice's .onnx.json. A URL needs one.
    type: str
    default: ""
  mode:
    description: gpu+min.vram has qwen3 load each part only while it is needed.
    type: str
    choices: [auto, gpu+max-throughput, gpu+min.vram, cpu-only]
    default: auto
  pcm:
    description: Whether llama and qwen3 send the pcm format as it is made, or all at once.
    type: str
    choices: [streaming, batch]
    default: streaming
  voice:
    description: The voice of llama or qwen3 that OpenAI's voice names stand for. Empty means the model's default.
    type: str
    default: ""
