---
- name: Deploy LibreFang
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [librefang]
    service_complete: false
