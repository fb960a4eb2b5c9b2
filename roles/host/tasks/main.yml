---
- name: See what the host lacks
  ansible.builtin.import_tasks: survey.yml

- name: Supply it
  ansible.builtin.include_tasks: supply.yml
  when: __host_survey['steps'] | length > 0 and not ansible_check_mode
