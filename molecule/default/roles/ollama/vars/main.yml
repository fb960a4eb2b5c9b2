---
__ollama_service:
  name: ollama
  summary: a model server that Paddock knows only by its address
  program: {source: conda-forge, version: 0.24.0, executable: bin/ollama, requirements: [ollama ==0.24.0 cpu*]}
  processes: [[serve]]
  mounts: [/srv/small-models]
  environment: {OLLAMA_HOST: "127.0.0.1:{{ ollama_port }}", OLLAMA_CONTEXT_LENGTH: 8192}
  ports:
    api: {number: "{{ ollama_port }}", variable: ollama_port, health: /api/version}
