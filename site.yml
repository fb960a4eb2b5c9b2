---
- name: Deploy Paddock
  ansible.builtin.import_playbook: playbooks/site.yml
