---
- name: See that every sandbox holds
  hosts: all
  gather_facts: false
  tasks:
    - name: Audit the services
      ansible.builtin.import_role:
        name: paddock.stack.service
        tasks_from: verify
