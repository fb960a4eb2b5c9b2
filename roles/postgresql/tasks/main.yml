---
- name: Deploy PostgreSQL
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [postgresql]
    service_complete: false
