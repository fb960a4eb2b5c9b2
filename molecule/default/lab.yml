---
- name: Act on the hosts' containers
  hosts: all
  gather_facts: false
  tasks:
    - name: Run lab {{ lab_action }}
      ansible.builtin.command:
        argv: "{{ [ansible_playbook_python, '-m', 'lab', lab_action, inventory_hostname, '--release', lab_release] }}"
        chdir: "{{ playbook_dir }}/../../scripts"
      delegate_to: localhost
      changed_when: true
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
