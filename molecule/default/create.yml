---
- name: Boot the hosts
  ansible.builtin.import_playbook: lab.yml
  vars:
    lab_action: up
