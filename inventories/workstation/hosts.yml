---
# This machine, with the services owned by whoever runs the playbook.
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: /usr/bin/python3
      paddock_services: [local_llm, nanobot]
      paddock_models_port: 11400
