---
- name: Deploy PicoClaw
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [picoclaw]
    service_complete: false
