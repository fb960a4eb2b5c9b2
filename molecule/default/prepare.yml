---
- name: Give Debian 12 the account that a person would have made
  hosts: debian12
  gather_facts: false
  vars:
    ansible_user: root
  tasks:
    - name: Create it
      ansible.builtin.user:
        name: ai
        home: /home/a i
        shell: /bin/bash

    - name: Let it use sudo
      ansible.builtin.copy:
        content: "ai ALL=(ALL) NOPASSWD: ALL\n"
        dest: /etc/sudoers.d/ai
        mode: "0440"
