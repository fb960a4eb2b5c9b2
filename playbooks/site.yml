---
- name: Find the hosts that answer, and put them in order
  hosts: all
  gather_facts: false
  tasks:
    - name: Muster them, unless there is one host by itself
      ansible.builtin.include_role:
        name: paddock.stack.service
        tasks_from: muster
      when: ansible_play_hosts_all | length > 1 or paddock_pool | default('') is truthy

- name: Deploy each host's services, in batches
  hosts: "{{ hostvars['localhost']['__service_waves']['hosts'] | default('all') }}"
  serial: "{{ hostvars['localhost']['__service_waves']['sizes'] | default(0) }}"
  gather_facts: false
  tasks:
    - name: Deploy the services in paddock_services
      ansible.builtin.include_role:
        name: paddock.stack.service
        tasks_from: "{{ 'wave' if __service_order is defined else 'main' }}"

- name: Finish the rollout
  hosts: all
  gather_facts: false
  tasks:
    - name: Rewire the pools, and report
      ansible.builtin.include_role:
        name: paddock.stack.service
        tasks_from: closing
      when: __service_order is defined
