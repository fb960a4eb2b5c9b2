---
__postgresql_service:
  name: postgresql
  summary: PostgreSQL with pgvector
  program:
    source: conda-forge
    version: "{{ postgresql_version }}"
    executable: bin/postgres
    requirements: ["postgresql =={{ postgresql_version }}", "pgvector =={{ postgresql_pgvector_version }}"]
    disk_mb: 400
  setup:
    - [adapters.postgresql, {$ref: program}]
  # A statement that fails would otherwise go to the journal, with whatever an assistant remembers in it.
  processes:
    - [-h, 127.0.0.1, -k, "", -c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, jit=off]
  environment:
    PGDATA: {$join: [{$ref: home}, /data]}
    PGHOST: 127.0.0.1
    PGPORT: "{{ postgresql_port }}"
    PGUSER: postgres
    PADDOCK_POSTGRESQL_HOLDERS: {$ref: postgresql.holders}
  tokens: [PGPASSWORD]
  ports:
    sql:
      number: "{{ postgresql_port }}"
      variable: postgresql_port
      health: ""
      # A start-up message. Only a server that is ready asks for a password in return.
      ping: "\0\0\0\x17\0\x03\0\0user\0postgres\0\0"
      pong: SCRAM-SHA-256
  offers:
    postgresql: {port: sql, routes: [], fronted: false, passwords: true}
  doors:
    - {port: sql, what: Database, scheme: postgresql, path: /postgres, login: Log in as postgres., token: PGPASSWORD}
  memory_mb: 200
  stop_timeout: 90
