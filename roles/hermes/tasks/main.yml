---
- name: Deploy Hermes
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [hermes]
    service_complete: false
