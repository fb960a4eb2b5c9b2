---
- name: Deploy IronClaw
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [ironclaw]
    service_complete: false
