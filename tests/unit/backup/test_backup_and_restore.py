"""Backing up and restoring, on a stand-in host with a stand-in for restic."""

import json

import pytest

from plugins.module_utils import files
from plugins.module_utils.backup import restoring, saving
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.description import Need, Offer
from plugins.module_utils.model.host import Backup, Host
from plugins.module_utils.state import store
from tests.support.backups import PASSWORD, places, read, settings, write
from tests.support.services import assistant
from tests.support.stand_in_host import standalone
from tests.support.stand_in_systemd import RefusedError


def age(host):
    return json.loads(host.paddock("status", "--json")[1])["backup"]["age_seconds"]


def restore(host, *names, source="", snapshot=""):
    return restoring.restore(names, host.stored, source=source, snapshot=snapshot, check=False)


def test_a_restore_brings_back_data_and_settings_and_sets_the_present_aside(used):
    saving.back_up(used.stored)
    write(used, "now")
    result = restore(used)
    assert read(used) == dict.fromkeys(places(used), "then") | {"private": "now"}
    assert (used.process("bot").environment["WORD"], used.leftovers()) == ("then", [])
    aside = [path for path, (_, content) in used.contents().items() if content == b"WORD=now" and "/diary" not in path]
    assert len(aside) == 4
    assert all(str(used.folder / path).startswith(tuple(result["aside"])) for path in aside)


def test_what_was_allowed_and_denied_is_in_force_again_after_a_restore(used):
    used.deploy(assistant(network="allowlist"))
    assert used.paddock("allow", "bot", "a.org")[0] == used.paddock("deny", "bot", "b.org")[0] == 0
    saving.back_up(used.stored)
    used.paddock("allow", "--forget", "bot", "a.org")
    used.paddock("deny", "--forget", "bot", "b.org")
    restore(used)
    (rule,) = json.loads(used.layout.egress_policy.read_text())["rules"]
    assert (rule["names"], rule["denied"]) == (["a.org"], ["b.org"])


def test_private_folders_are_saved_only_on_request(used):
    assert "agent-private" not in saving.back_up(used.stored)["folders"]
    used.deploy(host=settings(used, private=True))
    saving.back_up(used.stored)
    write(used, "now")
    restore(used)
    assert read(used)["private"] == "then"


def test_one_service_is_restored_alone_from_the_latest_or_a_named_backup(used):
    first = saving.back_up(used.stored)["snapshot"]
    write(used, "later")
    saving.back_up(used.stored)
    write(used, "now")
    for snapshot, word in (("", "later"), (first, "then")):
        before = used.pids()
        restore(used, "web", snapshot=snapshot)
        assert (read(used), used.restarted(before)) == (dict.fromkeys(places(used), "now") | {"web": word}, ["web"])


def test_a_purged_service_comes_back_with_its_token_under_another_name_of_the_host(used):
    token = used.process("bot").environment["TOKEN"]
    saving.back_up(used.stored)
    used.deploy(purge=["bot"], host=settings(used, "laptop"))
    with pytest.raises(PaddockError, match="no backup of laptop"):
        restore(used, "bot")
    assert restore(used, "bot", source="desk")["notes"][0].startswith("bot is not installed here.")
    used.deploy(assistant())
    assert (used.process("bot").environment["TOKEN"], read(used)["bot"]) == (token, "then")


def test_a_service_that_was_removed_and_not_purged_is_saved(used):
    used.deploy(remove=["web"])
    assert "web" in saving.back_up(used.stored)["folders"]


def test_the_pass_that_counts_is_made_with_the_writers_stopped(used):
    used.deploy(standalone(state="stopped"))
    running, passes = sorted(used.pids()), []
    used.before["restic"] = lambda words: words[0] == "backup" and passes.append((words[-2], bool(used.process("bot"))))
    result = saving.back_up(used.stored)
    assert passes == [("--tag=paddock-warm-up", True), ("--tag=paddock", False)]
    assert (sorted(used.pids()), used.leftovers(), age(used) is None) == (running, [], False)
    assert [row["snapshot"] for row in json.loads(used.paddock("backup", "--list", "--json")[1])["backups"]] == [
        result["snapshot"]
    ]
    assert len(list(used.folder.glob("backups/*.json"))) == 1


def test_a_shell_in_a_services_sandbox_is_stopped_too(used):
    files.write(used.layout.units / "bot-exec-1.service", b"[Service]\n")
    used.systemd.systemctl(["start", "bot-exec-1.service"])
    shell, seen = used.systemd.unit("bot-exec-1.service"), []
    used.before["restic"] = lambda words: words[0] == "backup" and seen.append(shell.state)
    saving.back_up(used.stored)
    assert seen == ["active", "inactive"]


def test_retention_covers_only_this_hosts_whole_backups(used):
    used.deploy(host=settings(used, keep={"last": 2}))
    calls = []
    used.before["restic"] = calls.append
    saving.back_up(used.stored)
    assert calls[-1] == ["forget", "--host=desk", "--tag=paddock", "--keep-within=24h", "--keep-last=2", "--prune"]


def test_a_backup_that_fails_starts_the_services_again_and_does_not_count(used):
    def fail(words):
        if "--tag=paddock" in words:
            raise RefusedError(f"Fatal: the disk is gone, with {PASSWORD}")

    running, used.before["restic"] = sorted(used.pids()), fail
    with pytest.raises(PaddockError, match=r"the disk is gone, with \*+$"):
        saving.back_up(used.stored)
    assert (sorted(used.pids()), used.leftovers(), age(used)) == (running, [], None)


def test_a_backup_that_is_killed_at_each_step_leaves_no_service_stopped(used):
    saving.back_up(used.stored)
    running, stopped = sorted(used.pids()), 0
    for _ in used.steps.kill_at_each(
        lambda: saving.back_up(used.stored), lambda step: step.kind in ("systemctl", "restic", "rename")
    ):
        stopped += used.process("bot") is None
        used.deploy()
        assert (sorted(used.pids()), used.leftovers()) == (running, [])
    assert stopped > 3


def test_a_restore_after_which_a_service_fails_is_undone(used):
    files.write(used.stored.path("bot", store.TOKENS), b"TOKEN=earlier\n")
    used.deploy(assistant(program=used.program("1")))
    saving.back_up(used.stored)
    write(used, "now")
    files.write(used.stored.path("bot", store.TOKENS), b"TOKEN=present\n")
    used.deploy(assistant(program=used.program("1", lambda process: "then" in (process.home / "memory").read_text())))
    with pytest.raises(PaddockError, match="back as it was"):
        restore(used)
    assert (read(used), used.leftovers()) == (dict.fromkeys(places(used), "now"), [])
    assert used.process("bot").environment["TOKEN"] == "present"


def test_a_restore_that_is_killed_before_its_commit_is_undone_at_the_boot(used):
    saving.back_up(used.stored)
    write(used, "now")
    with used.steps.watched(lambda step: step.path.endswith("journal.done")):
        restore(used)
    assert read(used)["bot"] == "then"
    used.boot()
    assert (read(used), used.process("bot").environment["WORD"]) == (dict.fromkeys(places(used), "now"), "now")


def test_a_service_brings_its_database_along_unless_another_has_data_there(used):
    row, needs = used.layout.data_home("db") / "row", {"sql": Need("db")}
    used.deploy(
        standalone("db", 7010, offers={"sql": Offer("web", [], fronted=False, passwords=True)}), standalone(needs=needs)
    )
    row.write_text("then")
    saving.back_up(used.stored)
    row.write_text("now")
    assert (restore(used, "web")["restored"], row.read_text()) == (["db", "web"], "then")
    used.deploy(standalone("other", 7012, needs=needs))
    with pytest.raises(PaddockError, match="db also has the data of other"):
        restore(used, "web")


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "newer Paddock"), ({"folders": ["../../.ssh"]}, "The backup's manifest")]
)
def test_a_manifest_that_cannot_be_trusted_is_refused(used, change, message):
    saving.back_up(used.stored)
    (manifest,) = used.folder.glob("backups/*/paddock/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(PaddockError, match=message):
        restore(used)


def test_a_wrong_password_is_reported_and_stops_nothing(used):
    saving.back_up(used.stored)
    used.deploy(host=Host(backup=Backup(password="another password")))
    used.systemd.events.clear()
    with pytest.raises(PaddockError, match="wrong password"):
        saving.back_up(used.stored)
    assert used.systemd.events == []


def test_a_repository_where_an_assistant_can_write_is_refused(used):
    used.deploy(host=Host(backup=Backup("~/agent-shared/backups")))
    with pytest.raises(PaddockError, match="lies where assistants can write"):
        saving.back_up(used.stored)
