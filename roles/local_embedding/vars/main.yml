---
__local_embedding_environment:
  LLAMA_ARG_ALIAS: local-embedding
  LLAMA_ARG_EMBEDDINGS: 1
  LLAMA_ARG_POOLING: "{{ '' if local_embedding_pooling == 'auto' else local_embedding_pooling }}"

__local_embedding_gguf: &gguf {variable: local_embedding_model, format: gguf}
__local_embedding_revision: 370f27d7550e0def9b39c1f16d3fbaa13aa67728

__local_embedding_service:
  name: local-embedding
  summary: llama.cpp embedding server
  program: "{{ __service_llama_program }}"
  models:
    model: {<<: *gguf, source: "{{ local_embedding_model }}", sha256: "{{ local_embedding_model_sha256 }}"}
  inference:
    prefix: local_embedding
    builds: "{{ __service_llama_builds }}"
    catalogue:
      - model:
          <<: *gguf
          source: hf:Qwen/Qwen3-Embedding-0.6B-GGUF/Qwen3-Embedding-0.6B-Q8_0.gguf@{{ __local_embedding_revision }}
    device: "{{ local_embedding_device }}"
    backend: "{{ local_embedding_backend }}"
    contexts: "{{ [8192, 4096, 2048] if local_embedding_context == 'auto' else [local_embedding_context] }}"
    pooling: "{{ local_embedding_pooling }}"
    splits_under: [last]
    guards_vectors: true
    change_confirmed: "{{ local_embedding_confirm_change }}"
    planned_flags: "{{ __service_llama_planned_flags | combine({'--pooling': 'pooling'}) }}"
  memory_mb: 100
  processes: ["{{ __service_llama_arguments }}"]
  environment: "{{ __service_llama_environment | combine(__local_embedding_environment) }}"
  ports:
    api: {number: "{{ local_embedding_port }}", variable: local_embedding_port, socket: /tmp/llama.sock}
  offers:
    embedding:
      port: api
      api: embedding
      key: LLAMA_API_KEY
      routes: [/health, /v1/embeddings, /v1/models]
      faults: ["{{ __service_llama_too_long }}"]
      facts: {model: local-embedding, context: {$ref: plan.context}}
      variables: {context: local_embedding_context}
