---
- name: Enable lingering
  ansible.builtin.command:
    argv: [loginctl, enable-linger, "{{ __host_survey['owner'] }}"]
    creates: /var/lib/systemd/linger/{{ __host_survey['owner'] }}

- name: Look up the account
  ansible.builtin.user:
    name: "{{ __host_survey['owner'] }}"
  register: __host_account

- name: Wait for the account's systemd manager
  ansible.builtin.systemd_service:
    name: user@{{ __host_account['uid'] }}.service
    state: started
