---
ansible:
  executor:
    args:
      ansible_playbook: ["--inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory"]
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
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
