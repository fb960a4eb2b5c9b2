---
- name: Deploy Moltis
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [moltis]
    service_complete: false
