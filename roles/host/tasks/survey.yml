---
- name: Read the host-wide variables
  paddock.stack.settings:
    complete: false
  register: __host_settings

# A caller puts what its services need in __host_wanted, which adds to the inventory's values.
- name: See what the host lacks
  paddock.stack.host_needs:
    user: "{{ __host_settings['user'] }}"
    models_dir: "{{ __host_wanted['models_dir'] | default(__host_settings['models_dir']) }}"
    packages: "{{ __host_settings['host']['host_packages'] + __host_wanted['packages'] | default([]) }}"
    inference: "{{ __host_settings['host']['host_inference'] + __host_wanted['inference'] | default([]) }}"
  register: __host_survey

- name: Get the sudo password
  ansible.builtin.include_tasks: password.yml
  when:
    - __host_survey['needs_password'] and not __host_settings['has_password']
    - __host_survey['become'] or not ansible_check_mode
    - ansible_connection | default('ssh') == 'local' and ansible_play_hosts | length == 1
