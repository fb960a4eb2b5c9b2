---
# Every deployment comes through here: site.yml with all of a host's roles, and a role used alone with its own name.
- name: Check the variables, and the services of a host that has all that it needs
  paddock.stack.refresh:
    roles: "{{ service_roles }}"
    complete: "{{ service_complete }}"
  register: __service_result

- name: Prepare the host, and deploy in full
  ansible.builtin.include_tasks: full.yml
  when: not __service_result['done']

- name: Show the memory plan, and whose prompts leave the machine
  ansible.builtin.debug:
    msg: "{{ __service_lines | join('\n') }}"
  vars:
    __service_lines: "{{ __service_result['memory_table'] + __service_result['prompts_leaving'] }}"
  when: (ansible_check_mode or __service_result is changed) and __service_lines | length > 0
