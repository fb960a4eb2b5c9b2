---
- name: Act on the hosts' containers
  hosts: all
  gather_facts: false
  tasks:
    - name: Run lab {{ lab_action }}
      ansible.builtin.command:
        argv: "{{ [ansible_playbook_python, '-m', 'lab', lab_action, inventory_hostname] + lab_options }}"
        chdir: "{{ playbook_dir }}/../../scripts"
      delegate_to: localhost
      changed_when: true
      vars:
        lab_options: "{{ ['--release', lab_release] + (['--fleet'] if paddock_pool is defined else []) }}"
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
