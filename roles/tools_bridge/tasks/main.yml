---
- name: Deploy the tools bridge
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [tools_bridge]
    service_complete: false
