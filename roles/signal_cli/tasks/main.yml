---
- name: Deploy signal-cli
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [signal_cli]
    service_complete: false
