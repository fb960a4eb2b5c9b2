---
summary: Run PostgreSQL with pgvector, with a role and a database for each assistant that asks
page: assistants.md
groups: [service]
example:
  vars:
    postgresql_port: 50433
options:
  version: {description: The version on conda-forge. A new major version does not open the old data., default: "18.6"}
  binary:
    description: The path of your own postgres on the host, in /usr or in a conda environment, with pgvector installed.
  port: {description: "The port, on 127.0.0.1.", default: 50432}
  secrets: {description: "Like postgresql_env, but never shown. PGPASSWORD here replaces the generated one."}
  extra_args: {description: More arguments for `postgres`.}
  pgvector_version: {description: The version of pgvector on conda-forge., type: str, default: "0.8.1"}
