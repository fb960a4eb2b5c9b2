---
- name: Deploy the speech server
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [local_text_to_speech]
    service_complete: false
