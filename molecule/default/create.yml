---
- name: Boot the hosts
  hosts: all
  gather_facts: false
  tasks:
    - name: Build the image and start the container
      ansible.builtin.command:
        argv: "{{ lab_command + ['up', inventory_hostname, '--release', lab_release] }}"
        chdir: "{{ lab_folder }}"
      delegate_to: localhost
      throttle: 1
      changed_when: true
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
