---
- name: Deploy the rerank server
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [local_rerank]
    service_complete: false
