---
- name: Deploy NanoBot
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [nanobot]
    service_complete: false
