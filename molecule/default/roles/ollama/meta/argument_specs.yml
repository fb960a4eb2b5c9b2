---
argument_specs:
  main:
    short_description: Somebody else's model server, for the tests
    options:
      ollama_port: {type: int, default: 11434}
