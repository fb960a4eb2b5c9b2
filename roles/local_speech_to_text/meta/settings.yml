---
summary: Transcribe speech with whisper.cpp
page: speech.md
groups: [service, archive, inference]
example:
  vars:
    local_speech_to_text_language: de
options:
  binary: {description: "The path of your own whisper-server, which may use a GPU, on the host."}
  port: {default: 50090}
  network: {description: "It has no network, because its engine has routes that must stay closed.", choices: [none]}
  version: {description: The whisper.cpp release. auto is the one that Paddock pins for the source., default: auto}
  source:
    description: >-
      Where whisper-server comes from. Only build can use a GPU: it compiles it for this host's processor or card, and
      the version is then that of the package pywhispercpp.
    type: str
    choices: [release, conda-forge, build]
    default: release
  model: {description: "auto, or a ggml file as hf:owner/repository/file@revision, a URL, or a path on the host."}
  language:
    description: The spoken language, such as de, for requests that name none. auto detects it.
    type: str
    default: auto
