---
- name: Deploy Prometheus
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [monitoring]
    service_complete: false
