---
__local_llm_build: "{{ local_llm_version | regex_replace('^b', '') }}"

__local_llm_archive: &archive
  sha256: "{{ local_llm_sha256 }}"
  release_url: "{{ paddock_github_api_url }}/repos/ggml-org/llama.cpp/releases/tags/b{{ __local_llm_build }}"

__local_llm_files: >-
  {{ paddock_github_url }}/ggml-org/llama.cpp/releases/download/b{{ __local_llm_build }}/llama-b{{ __local_llm_build }}

__local_llm_programs:
  release:
    source: archive
    version: "{{ __local_llm_build }}"
    executable: llama-b{{ __local_llm_build }}/llama-server
    archives:
      x86_64: {<<: *archive, url: "{{ __local_llm_files }}-bin-ubuntu-x64.tar.gz"}
      aarch64: {<<: *archive, url: "{{ __local_llm_files }}-bin-ubuntu-arm64.tar.gz"}
    disk_mb: 200
  conda-forge:
    source: conda-forge
    version: "{{ __local_llm_build }}"
    executable: bin/llama-server
    requirements: ["llama.cpp =={{ __local_llm_build }} cpu*"]
    disk_mb: 1500

__local_llm_service:
  name: local-llm-ggml
  summary: llama.cpp chat server
  program: "{{ __local_llm_programs[local_llm_source] }}"
  packages: "{{ ['libgomp1'] if local_llm_source == 'release' else [] }}"
  models:
    chat:
      source: "{{ local_llm_model }}"
      sha256: "{{ local_llm_model_sha256 }}"
      variable: local_llm_model
  processes:
    - [--host, /tmp/llama.sock, --offline, --no-webui]
  # As variables rather than flags, so that the user's env file can override them.
  environment:
    LLAMA_ARG_MODEL: {$ref: models.chat}
    LLAMA_ARG_ALIAS: local-chat
    LLAMA_ARG_CTX_SIZE: "{{ local_llm_context * local_llm_slots }}"
    LLAMA_ARG_N_PARALLEL: "{{ local_llm_slots }}"
    # The prompt cache may otherwise grow to 8 GiB.
    LLAMA_ARG_CACHE_RAM: 1024
  ports:
    api: {number: "{{ local_llm_port }}", variable: local_llm_port, socket: /tmp/llama.sock}
  offers:
    chat:
      port: api
      routes: [/health, /props, /v1/chat/completions, /v1/completions, /v1/messages, /v1/models, /v1/responses]
      facts: {model: local-chat, context: "{{ local_llm_context }}"}
      variables: {context: local_llm_context}
  start_timeout: 600
