---
- name: Deploy ZeroClaw
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [zeroclaw]
    service_complete: false
