---
- name: Deploy the chat model server
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [local_llm]
    service_complete: false
