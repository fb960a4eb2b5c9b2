---
- name: Deploy each host's services
  hosts: all
  gather_facts: false
  tasks:
    - name: Deploy the services in paddock_services
      ansible.builtin.import_role:
        name: paddock.stack.service
