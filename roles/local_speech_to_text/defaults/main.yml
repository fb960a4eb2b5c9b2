---
local_speech_to_text_state: started
local_speech_to_text_binary: ""
local_speech_to_text_port: 50090
local_speech_to_text_env: {}
local_speech_to_text_secrets: {}
local_speech_to_text_extra_args: []
local_speech_to_text_profile: strict
local_speech_to_text_network: none
local_speech_to_text_sha256: ""
local_speech_to_text_device: auto
local_speech_to_text_backend: auto
local_speech_to_text_threads: auto
local_speech_to_text_version: auto
local_speech_to_text_source: release
local_speech_to_text_model: auto
local_speech_to_text_model_sha256: ""
local_speech_to_text_language: auto
