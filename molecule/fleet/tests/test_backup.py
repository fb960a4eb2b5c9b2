import json
import shlex

import pytest

from tests.support import fleet

TOKENS = ".local/state/paddock/services/nanobot/tokens.env"
ENV = ".config/systemd/user/nanobot.env"
# No other test asks these, so one conversation alone has them.
FIRST, SECOND = "What is the capital of Peru?", "What is the capital of Italy?"


def say(machine, token, text):
    body = shlex.quote(json.dumps({"session_id": "kept", "messages": [{"role": "user", "content": text}]}))
    headers = f"-H 'Authorization: Bearer {token}' -H 'Content-Type: application/json'"
    machine.sh(f"curl -fsS {headers} -d {body} 127.0.0.1:8900/v1/chat/completions")


def conversation(machine):
    (path,) = machine.sh("grep -rl Peru .local/sandbox/nanobot --include '*.jsonl'").splitlines()
    rows = map(json.loads, machine.sh(f"cat {shlex.quote(path)}").splitlines())
    return [row["content"] for row in rows if row.get("role") == "user"]


def let_in(machine, server, address):
    machine.sh("rm -rf .ssh; mkdir .ssh; ssh-keygen -qt ed25519 -N '' -f .ssh/id_ed25519")
    machine.sh(f"ssh-keyscan {address} > .ssh/known_hosts")
    server.as_root(f"echo {shlex.quote(machine.sh('cat .ssh/id_ed25519.pub'))} >> /etc/ssh/lab_key")


@pytest.fixture(autouse=True)
def settings_return(desk):
    yield
    desk.role("nanobot", paddock_backup_schedule="", paddock_backup_private=False)


def test_a_timer_backs_up_and_a_restore_sets_the_present_aside(desk):
    assert "is no time" in desk.role("nanobot", paddock_backup_schedule="now and then", check=False).message
    desk.role("nanobot", paddock_backup_schedule="03:30", paddock_backup_private=True)
    assert "03:30:00" in desk.show("paddock-backup.timer", "TimersCalendar")
    desk.sh("echo then > agent-shared/note; echo dear > agent-private/diary; echo dummy > outside")
    desk.sh("ln -s ~/outside agent-shared/link; mkdir agent-shared/closed; chmod 0 agent-shared/closed")
    desk.sh("systemctl --user start paddock-backup.service")
    assert json.loads(desk.sh("paddock status --json"))["healthy"]
    assert float(desk.sh("paddock metrics | grep ^paddock_backup_age").split()[1]) < 300
    assert len(json.loads(desk.sh("paddock backup --list --json"))["backups"]) == 1

    desk.sh("echo now > agent-shared/note; rm agent-private/diary")
    assert "Did you mean agent-shared?" in desk.run("paddock restore agent-share").stderr
    desk.sh("paddock restore agent-shared agent-private")
    assert desk.sh("nanobot-ctl exec -- cat agent-shared/note") == "then"
    assert desk.sh("cat .paddock-kept/agent-shared/*.before-restore/note agent-private/diary").split() == [
        "now",
        "dear",
    ]
    assert desk.sh("readlink agent-shared/link") == "/home/ai/outside"

    desk.role("nanobot", paddock_backup_password="another")
    assert desk.show("paddock-backup.timer", "ActiveState") == "active"
    desk.play({"paddock_backup_password": "another"})
    assert desk.run("systemctl --user is-active paddock-backup.timer").stdout.strip() == "inactive"
    assert "wrong password" in desk.run("paddock backup").stderr


def test_the_assistant_is_back_in_the_stated_time_when_the_connection_is_cut(desk, gpus):
    address = fleet.servers(desk)["gpu1"]["address"]
    let_in(desk, gpus["gpu1"], address)
    desk.role("nanobot", paddock_backup_repository=f"sftp:ai@{address}:backups", paddock_backup_downtime_seconds=5)
    cut = f"ip neighbour replace {address} lladdr 02:00:00:00:00:01 dev eth0 nud permanent"
    desk.as_root(
        f"systemd-run -q -G sh -c 'until test -e ~ai/.local/state/paddock/journal.json; do sleep .02; done; {cut}'"
    )
    try:
        assert "given up after 5 s" in desk.run("timeout 200 paddock backup").stderr
        assert desk.show("nanobot", "ActiveState") == "active"
    finally:
        desk.as_root(f"ip neighbour delete {address} dev eth0")
        desk.role("nanobot", paddock_backup_repository="~/backups", paddock_backup_downtime_seconds=300)
    fleet.await_serving(desk, "gpu1", "gpu2")


@pytest.mark.thorough
def test_a_new_host_gets_the_conversation_and_the_tokens_of_one_that_is_gone(desk, gpus):
    address = fleet.servers(desk)["gpu2"]["address"]
    variables = {"paddock_backup_repository": f"sftp:ai@{address}:backups"}
    let_in(desk, gpus["gpu2"], address)
    desk.sh(f"echo MINE=1 >> {ENV}")
    desk.play(variables)
    token = desk.sh(f". {TOKENS}; echo $NANOBOT_API_TOKEN")
    say(desk, token, FIRST)
    desk.play(variables, playbook="playbooks/backup.yml")

    desk.lab.down()
    desk.lab.up("12", in_fleet=True)
    fleet.cut_off(desk)
    fleet.rollout()
    desk.play(variables)
    assert token not in desk.sh(f"cat {TOKENS}")
    let_in(desk, gpus["gpu2"], address)
    assert "--limit" in fleet.rollout(variables, playbook="playbooks/restore.yml", check=False).output
    desk.play(variables, playbook="playbooks/restore.yml")

    fleet.await_serving(desk, "gpu1", "gpu2")
    say(desk, token, SECOND)
    assert conversation(desk) == [FIRST, SECOND]
    assert desk.sh("nanobot-ctl exec -- printenv MINE") == "1"
    assert desk.sh("ls -d .local/sandbox/.paddock-kept/nanobot/*.before-restore")
    assert set(desk.play(variables).table.values()) == {"unchanged"}
