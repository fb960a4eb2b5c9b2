---
- name: See that the host answers
  ansible.builtin.ping:
  register: __service_ping

- name: Enrol it in its pool
  ansible.builtin.include_tasks: enrol.yml
  when: paddock_pool is truthy

- name: Put the hosts that answer in order
  paddock.stack.fleet:
    step: order
  run_once: true  # noqa: run-once[task]
  register: __service_order

- name: Hand the order to the next play
  ansible.builtin.set_fact:
    __service_waves: "{{ __service_order }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true  # noqa: run-once[task]
