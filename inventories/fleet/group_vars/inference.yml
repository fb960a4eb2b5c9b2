---
paddock_services: [local_llm, local_embedding, local_rerank]
paddock_models_port: 11400
# The memory plan does not see what other hosts' assistants need.
local_llm_context: 65536
