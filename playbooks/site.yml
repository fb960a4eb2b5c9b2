---
- name: Find the hosts that answer, and put them in order
  hosts: all
  gather_facts: false
  tasks:
    - name: Order them, unless there is one host by itself
      ansible.builtin.include_role:
        name: paddock.stack.service
        tasks_from: order
      when: ansible_play_hosts_all | length > 1 or paddock_pool | default('') is truthy

- name: Deploy each host's services, in batches
  hosts: "{{ hostvars['localhost']['__service_batches']['hosts'] | default('all') }}"
  serial: "{{ hostvars['localhost']['__service_batches']['sizes'] | default(0) }}"
  gather_facts: false
  tasks:
    # The task that a role used alone runs, once for all of the roles. batch.yml only puts a condition around main.yml.
    - name: Deploy the services in paddock_services
      ansible.builtin.include_role:
        name: paddock.stack.service
        tasks_from: "{{ 'batch' if __service_order is defined else 'main' }}"

- name: Finish the rollout
  hosts: all
  gather_facts: false
  tasks:
    - name: Rewire the pools, and report
      ansible.builtin.include_role:
        name: paddock.stack.service
        tasks_from: report
      when: __service_order is defined
