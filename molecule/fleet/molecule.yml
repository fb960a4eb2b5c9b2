---
ansible:
  executor:
    args:
      ansible_playbook: ["--inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory"]
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
    # On two cores that five hosts share, a login can take longer than the usual 10 s.
    ANSIBLE_TIMEOUT: "60"
  playbooks:
    create: ../default/create.yml
    converge: ../../site.yml
    destroy: ../default/destroy.yml
prerun: false
verifier:
  name: testinfra
  options:
    durations: "10"
    junit-xml: ${MOLECULE_PROJECT_DIRECTORY}/.lab/fleet.xml
scenario:
  test_sequence:
    - destroy
    - create
    - prepare
    - check
    - converge
    - idempotence
    - verify
    - destroy
