"""Backup and rollback, with the database and Signal's data."""

import json

import pytest

from tests.support.machine import ON_DEBIAN_12, ON_DEBIAN_13


def sql(machine, statement):
    return machine.sh(f"postgresql-ctl exec -- psql -d ironclaw -Atc {json.dumps(statement)}")


@ON_DEBIAN_12
def test_a_backup_has_the_database_and_the_signal_account_and_no_model(full):
    sql(full, "drop table if exists kept; create table kept as select 7 as number")
    full.sh("echo keys > .local/sandbox/signal-cli/account")
    folders = json.loads(full.sh("paddock backup --json"))["folders"]
    assert {"postgresql", "signal-cli", "agent-shared", "hermes"} <= set(folders)
    assert not [name for name in folders if name.startswith(("local-", "agent-private"))]
    sql(full, "drop table kept")
    written = "find 'back ups' .cache/paddock -printf '%p %T@\\n' | sort"
    before = full.sh(written)
    assert "set " in full.sh("paddock restore --dry-run ironclaw")
    assert full.sh(written) == before
    full.sh("rm .local/sandbox/signal-cli/account; paddock restore ironclaw signal_cli")
    assert sql(full, "select number from kept") == "7"
    assert full.sh("cat .local/sandbox/signal-cli/account") == "keys"


@ON_DEBIAN_13
@pytest.mark.thorough
def test_an_upgrade_that_ruins_its_database_gets_it_back(full, deployment):
    sql(full, "drop table if exists kept; create table kept as select 7 as number")
    psql = full.sh("echo $HOME/.local/share/paddock/programs/postgres-*/bin/psql")
    prefix = psql.removesuffix("/bin/psql")
    full.sh(f"mkdir -p /srv/project/client; cp -a {prefix}/bin {prefix}/lib /srv/project/client")
    ruin = '/srv/project/client/bin/psql "$IRONCLAW_REBORN_POSTGRES_URL" -c "drop table kept"'
    sql(full, "alter table kept owner to ironclaw")
    full.write("ruinous", f"#!/bin/sh\n{ruin}\nexit 1\n")
    full.sh("chmod +x ruinous")
    broken = {"ironclaw_binary": "~/ruinous", "ironclaw_extra_mounts": ["/srv/project"]}
    assert "DROP TABLE" in full.deploy(deployment | broken, check=False).message
    assert sql(full, "select number from kept") == "7"
