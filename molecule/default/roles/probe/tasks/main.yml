---
- name: Deploy the probe
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [probe]
    service_complete: false
