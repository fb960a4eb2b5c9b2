---
- name: Remove services, keeping their data unless paddock_purge names them
  hosts: all
  gather_facts: false
  tasks:
    - name: Remove the services
      ansible.builtin.import_role:
        name: paddock.stack.service
        tasks_from: uninstall
