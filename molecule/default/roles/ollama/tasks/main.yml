---
- name: Deploy Ollama
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [ollama]
    service_complete: false
