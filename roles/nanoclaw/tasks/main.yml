---
- name: Deploy NanoClaw
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [nanoclaw]
    service_complete: false
