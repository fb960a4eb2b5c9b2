---
__local_rerank_environment:
  LLAMA_ARG_ALIAS: local-rerank
  LLAMA_ARG_RERANKING: 1

__local_rerank_gguf: &gguf {variable: local_rerank_model, format: gguf}
__local_rerank_revision: a02f48bb4f057028298c21fa033da2b30d7742d5
# Older builds need a batch as long as the longest input, and gigabytes for it.
__local_rerank_splits: "{{ not local_rerank_binary and __service_llama_build | int >= 12810 }}"

__local_rerank_service:
  name: local-rerank
  summary: llama.cpp rerank server
  program: "{{ __service_llama_program }}"
  models:
    model: {<<: *gguf, source: "{{ local_rerank_model }}", sha256: "{{ local_rerank_model_sha256 }}"}
  inference:
    prefix: local_rerank
    builds: "{{ __service_llama_builds }}"
    catalogue:
      - model:
          <<: *gguf
          source: hf:ggml-org/Qwen3-Reranker-0.6B-Q8_0-GGUF/qwen3-reranker-0.6b-q8_0.gguf@{{ __local_rerank_revision }}
    device: "{{ local_rerank_device }}"
    backend: "{{ local_rerank_backend }}"
    contexts: "{{ [8192, 4096, 2048] if local_rerank_context == 'auto' else [local_rerank_context] }}"
    pooling: rank
    splits_under: "{{ ['rank'] if __local_rerank_splits else [] }}"
    planned_flags: "{{ __service_llama_planned_flags }}"
  memory_mb: 100
  processes: ["{{ __service_llama_arguments }}"]
  environment: "{{ __service_llama_environment | combine(__local_rerank_environment) }}"
  ports:
    api: {number: "{{ local_rerank_port }}", variable: local_rerank_port, socket: /tmp/llama.sock}
  offers:
    rerank:
      port: api
      api: rerank
      key: LLAMA_API_KEY
      routes: [/health, /rerank, /v1/models, /v1/rerank, /v1/reranking]
      faults: ["{{ __service_llama_too_long }}"]
      facts: {model: local-rerank, context: {$ref: plan.context}}
      variables: {context: local_rerank_context}
