---
- name: Reboot the hosts
  hosts: all
  gather_facts: false
  tasks:
    - name: Restart the container
      ansible.builtin.command:
        argv: "{{ lab_command + ['reboot', inventory_hostname] }}"
        chdir: "{{ lab_folder }}"
      delegate_to: localhost
      throttle: 1
      changed_when: true
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
