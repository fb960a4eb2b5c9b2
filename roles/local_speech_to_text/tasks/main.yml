---
- name: Deploy the transcription server
  ansible.builtin.include_role:
    name: paddock.stack.service
  vars:
    service_roles: [local_speech_to_text]
    service_complete: false
