---
postgresql_state: started
postgresql_version: "18.6"
postgresql_binary: ""
postgresql_port: 50432
postgresql_env: {}
postgresql_secrets: {}
postgresql_extra_args: []
postgresql_profile: strict
postgresql_network: none
postgresql_pgvector_version: "0.8.1"
