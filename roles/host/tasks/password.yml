---
- name: Ask for the sudo password
  ansible.builtin.pause:
    prompt: >-
      Root is needed to {{ __host_survey['steps'] | join('; ') or 'act as ' ~ __host_survey['owner'] }}.
      Your sudo password
    echo: false
  register: __host_password
  no_log: true

- name: Stop if there is none
  ansible.builtin.fail:
    msg: >-
      Root is needed to {{ __host_survey['steps'] | join('; ') or 'act as ' ~ __host_survey['owner'] }}.
      Run this in a terminal and give your sudo password, or pass --become-password-file.
  when: __host_password['user_input'] | default('') | length == 0

- name: Use it for this run
  ansible.builtin.set_fact:
    ansible_become_password: "{{ __host_password['user_input'] }}"
  no_log: true
