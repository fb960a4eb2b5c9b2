---
- name: Read the host-wide variables
  paddock.stack.settings:
  register: __host_settings

- name: See what the host lacks
  paddock.stack.host_needs:
    user: "{{ __host_settings['user'] }}"
    models_dir: "{{ __host_settings['models_dir'] }}"
    packages: "{{ host_packages }}"
    inference: "{{ host_inference }}"
  register: __host_survey

- name: Get the sudo password
  ansible.builtin.include_tasks: password.yml
  when:
    - __host_survey['needs_password'] and not __host_settings['has_password']
    - __host_survey['become'] or not ansible_check_mode
    - ansible_connection | default('ssh') == 'local' and ansible_play_hosts | length == 1
