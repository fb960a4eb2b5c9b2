"""Before PostgreSQL starts: make its cluster, and give each holder a role and a database."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

_SUPERUSER = "postgres"
# Every connection shows a password, and a holder's opens only its own database.
_ACCESS = f"""\
# Managed by Paddock. Changes are overwritten.
host all {_SUPERUSER} 127.0.0.1/32 scram-sha-256
host sameuser all 127.0.0.1/32 scram-sha-256
"""


def main(arguments: list[str]) -> int:
    server, data = Path(arguments[0]), Path(os.environ["PGDATA"])
    holders = list(json.loads(os.environ["PADDOCK_POSTGRESQL_HOLDERS"]))
    try:
        if not (data / "PG_VERSION").exists():
            _create(server, data)
        # Process numbers begin again in every sandbox, so after a crash this file can seem to name a live server.
        (data / "postmaster.pid").unlink(missing_ok=True)
        (data / "pg_hba.conf").write_text(_ACCESS)
        _set_up_roles(server, holders)
    except subprocess.CalledProcessError as error:
        sys.stderr.write(f"{error.stderr.strip()}\n")
        return 1
    return 0


def _create(server: Path, data: Path) -> None:
    """Make the cluster, under another name first, so that an interrupted start leaves no half of one."""
    fresh = data.with_name(f"{data.name}.new")
    shutil.rmtree(fresh, ignore_errors=True)
    options = ["--auth=reject", "--encoding=UTF8", "--locale=C.UTF-8", "--data-checksums", f"--username={_SUPERUSER}"]
    subprocess.run([server.with_name("initdb"), *options, fresh], capture_output=True, text=True, check=True)
    fresh.rename(data)


def _set_up_roles(server: Path, holders: list[str]) -> None:
    """Give each holder a role and a database. A former holder keeps its database, and loses its login."""
    listing = "SELECT rolname AS has_role FROM pg_roles\nSELECT datname AS has_database FROM pg_database"
    present = _run(server, "postgres", listing)
    statements = [f"ALTER ROLE {_SUPERUSER} PASSWORD {_literal(os.environ['PGPASSWORD'])}"]
    statements.append(
        "DO $$ DECLARE r name; BEGIN FOR r IN SELECT rolname FROM pg_roles "
        "WHERE shobj_description(oid, 'pg_authid') = 'Paddock' LOOP EXECUTE format('ALTER ROLE %I NOLOGIN', r); "
        "END LOOP; END $$"
    )
    for name in holders:
        password = os.environ[f"PASSWORD_{name.upper().replace('-', '_')}"]
        statements += [f'CREATE ROLE "{name}"'] * (f'has_role = "{name}"' not in present)
        statements += [
            f'ALTER ROLE "{name}" LOGIN PASSWORD {_literal(password)}',
            f"COMMENT ON ROLE \"{name}\" IS 'Paddock'",
        ]
        statements += [f'CREATE DATABASE "{name}" OWNER "{name}"'] * (f'has_database = "{name}"' not in present)
    _run(server, "postgres", "\n".join(statements))
    for name in holders:
        _run(server, name, "CREATE EXTENSION IF NOT EXISTS vector")


def _run(server: Path, database: str, statements: str) -> str:
    """Run statements, one to a line, in single-user mode. That needs no password, so a changed one takes effect."""
    argv = [str(server), "--single", "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic", database]
    return subprocess.run(argv, input=statements + "\n", capture_output=True, text=True, check=True).stdout


def _literal(text: str) -> str:
    return "E'" + "".join(f"\\x{byte:02x}" for byte in text.encode()) + "'"
