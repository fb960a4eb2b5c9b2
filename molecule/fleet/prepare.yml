---
- name: Leave the hosts with no route out
  hosts: all
  gather_facts: false
  tasks:
    - name: Delete the default route
      ansible.builtin.command: ip route delete default
      changed_when: true

    - name: Have apt write down the settings with which it installs
      ansible.builtin.copy:
        content: DPkg::Pre-Invoke {"apt-config dump > /root/apt-settings";};
        dest: /etc/apt/apt.conf.d/lab-settings
        mode: "0644"
