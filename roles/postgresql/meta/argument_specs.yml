---
argument_specs:
  main:
    short_description: Run PostgreSQL with pgvector, with a role and a database for each assistant that asks
    description: List it in paddock_services, or use it alone. See docs/assistants.md.
    options:
      postgresql_state:
        description: Whether PostgreSQL runs, is installed but stopped, or is removed. Its data is always kept.
        type: str
        choices: [started, stopped, absent]
        default: started
      postgresql_version:
        description: The version on conda-forge. A new major version does not open the old data.
        type: str
        default: "18.6"
      postgresql_binary:
        description: >-
          The path of your own postgres on the host, in /usr or in a conda environment, with pgvector installed.
        type: str
        default: ""
      postgresql_port:
        description: The port, on 127.0.0.1.
        type: int
        default: 50432
      postgresql_env:
        description: Environment variables for PostgreSQL.
        type: dict
        default: {}
      postgresql_secrets:
        description: Like postgresql_env, but never shown. PGPASSWORD here replaces the generated one.
        type: dict
        no_log: true
        default: {}
      postgresql_extra_args:
        description: More arguments for `postgres`.
        type: list
        elements: str
        default: []
      postgresql_profile:
        description: The sandbox profile.
        type: str
        choices: [strict, relaxed]
        default: strict
      postgresql_network:
        description: >-
          none lets PostgreSQL reach only what it is granted. host opens the internet and every port of the host.
        type: str
        choices: [none, host]
        default: none
      postgresql_pgvector_version:
        description: The version of pgvector on conda-forge.
        type: str
        default: "0.8.1"
