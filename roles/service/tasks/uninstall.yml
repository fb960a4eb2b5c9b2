---
- name: Find the owning account
  ansible.builtin.import_role:
    name: paddock.stack.host
    tasks_from: survey

- name: Remove the services
  paddock.stack.reconcile:
    user: "{{ __host_survey['owner'] }}"
    remove: "{{ __host_settings['remove'] or ([] if __host_settings['purge'] else ['all']) }}"
    purge: "{{ __host_settings['purge'] }}"
  become: "{{ __host_become_for_owner }}"
  when: not __host_survey['needs']['account']
