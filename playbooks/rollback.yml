---
- name: Take the services in paddock_rollback back by one release
  hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - name: Run the rollback
      ansible.builtin.import_role:
        name: paddock.stack.service
        tasks_from: rollback
