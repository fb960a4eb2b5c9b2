---
- name: Bring back a backup, and set the present data aside
  hosts: all
  gather_facts: false
  tasks:
    - name: Run the restore
      ansible.builtin.import_role:
        name: paddock.stack.service
        tasks_from: restore
