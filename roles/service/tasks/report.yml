---
- name: Tell each host of a pool what has changed on the others since its batch
  when:
    - paddock_pool | default('') is truthy and not ansible_check_mode
    - groups['__paddock_done'] | default([]) | length == __service_order['hosts'] | length
  block:
    - name: Rewire it
      paddock.stack.reconcile:
        user: "{{ __host_survey['owner'] }}"
        rewire: true
      become: "{{ __host_settings['become'] or __host_survey['become'] }}"
      register: __service_rewired
  rescue:
    - name: Remember why it failed
      ansible.builtin.set_fact:
        __service_failure: "{{ ansible_failed_result['msg'] | default('See above.') }}"

- name: Gather the result of each host
  paddock.stack.fleet:
    step: report
  run_once: true  # noqa: run-once[task]
  register: __service_report

- name: Show the report
  ansible.builtin.debug:
    msg: "{{ __service_report['table'] | join('\n') }}"
  run_once: true  # noqa: run-once[task]

- name: Fail the hosts that failed
  ansible.builtin.fail:
    msg: This host failed, and the rollout was halted. The cause is above.
  when: __service_failure is defined
