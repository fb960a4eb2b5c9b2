---
# Before any host is deployed, so that the servers know their users from the start.
- name: See what the host lacks
  ansible.builtin.import_role:
    name: paddock.stack.host
    tasks_from: survey
  vars:
    __host_wanted: {packages: [openssl]}

- name: Make the account that is to hold its key
  when:
    - __host_survey['needs']['account'] or 'openssl' in __host_survey['needs']['packages']
    - not ansible_check_mode
  block:
    - name: Check the variables
      paddock.stack.settings:
        roles: "{{ service_roles }}"

    - name: Prepare the host
      ansible.builtin.include_role:
        name: paddock.stack.host
        tasks_from: supply

- name: Give it a certificate authority of its own
  paddock.stack.pool_member:
    user: "{{ __host_survey['owner'] }}"
  become: "{{ __host_become_for_owner }}"
  register: __paddock_member  # noqa: var-naming[no-role-prefix]
