---
- name: Leave the hosts with no route out
  hosts: all
  gather_facts: false
  tasks:
    - name: Delete the default route
      ansible.builtin.command: ip route delete default
      changed_when: true
