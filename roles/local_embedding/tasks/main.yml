---
- name: Deploy the embedding server
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [local_embedding]
    service_complete: false
