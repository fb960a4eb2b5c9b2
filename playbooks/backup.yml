---
- name: Back up the data, tokens and settings
  hosts: all
  gather_facts: false
  tasks:
    - name: Run the backup
      ansible.builtin.import_role:
        name: paddock.stack.service
        tasks_from: backup
