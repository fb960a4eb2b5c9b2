"""Going back on request, and what is remembered for it."""

import json

import pytest

from plugins.module_utils import files
from plugins.module_utils.model.assistant import Config
from plugins.module_utils.model.description import Need, Offer, Supply
from plugins.module_utils.model.host import Host
from plugins.module_utils.model.inference import Budget
from plugins.module_utils.model.network import Api, Egress
from plugins.module_utils.state import deletion, snapshots
from tests.support.stand_in_host import standalone


def migrate(process):
    files.write(process.home / "memory", b"migrated")


@pytest.fixture
def upgraded(host):
    host.deploy(standalone(program=host.program("1")))
    files.write(host.layout.data_home("web") / "memory", b"diary")
    host.deploy(standalone(program=host.program("2", migrate)))
    return host


def state(host):
    return host.process("web").version, (host.layout.data_home("web") / "memory").read_text()


def history(host):
    return json.loads(host.paddock("history", "--json", "web")[1])


def programs(host):
    return sorted(path.name.partition("-")[0] for path in host.layout.programs.iterdir())


def test_it_brings_back_program_and_data_and_sets_the_present_aside(upgraded):
    (upgraded.folder / "versions/1").unlink()
    rows = [(row["release"], row["changed"], bool(row["snapshot"])) for row in history(upgraded)["releases"]]
    assert rows == [(1, [], True), (2, ["program"], False)]
    status, said = upgraded.paddock("rollback", "web")
    assert (status, state(upgraded), upgraded.leftovers()) == (0, ("1", "diary"), [])
    (aside,) = snapshots.folder(upgraded.layout.data_home("web")).glob("*.before-rollback")
    assert (str(aside) in said, (aside / "memory").read_text()) == (True, "migrated")
    upgraded.paddock("rollback", "--to", "2", "web")
    assert state(upgraded) == ("2", "migrated")
    upgraded.paddock("rollback", "--keep-data", "web")
    assert state(upgraded) == ("1", "migrated")
    assert "no earlier release 9" in upgraded.paddock("rollback", "--to", "9", "web")[1]


def test_an_old_program_that_fails_leaves_the_present_one_with_its_data(upgraded):
    upgraded.program("1", lambda process: "too old")
    files.write(upgraded.layout.data_home("web") / "letter", b"written since")
    status, said = upgraded.paddock("rollback", "web")
    assert (status, "too old" in said, state(upgraded), upgraded.leftovers()) == (1, True, ("2", "migrated"), [])
    assert (upgraded.layout.data_home("web") / "letter").exists()


def test_without_its_snapshot_it_needs_consent(upgraded):
    deletion.delete(snapshots.listing(upgraded.layout.data_home("web")))
    assert "add --keep-data" in upgraded.paddock("rollback", "web")[1]
    assert state(upgraded) == ("2", "migrated")


def test_a_change_of_settings_goes_back_without_the_data_or_the_hosts_own_settings(host):
    host.deploy(standalone(env={"COLOUR": "red"}))
    host.deploy(standalone(env={"COLOUR": "blue"}, supply=Supply("/models"), budget=Budget(5)))
    files.write(host.layout.data_home("web") / "memory", b"diary")
    assert json.loads(host.paddock("rollback", "--json", "web")[1])["aside"] == []
    service = host.stored.description("web")
    assert (host.process("web").environment["COLOUR"], state(host)[1]) == ("red", "diary")
    assert (service.supply, service.budget) == (Supply("/models"), Budget(5))


def test_a_database_goes_back_with_its_only_user_and_not_with_one_of_two(host):
    def user(name, port, version):
        return standalone(name, port, program=host.program(version), needs={"sql": Need("db")})

    row = host.layout.data_home("db") / "row"
    host.deploy(
        standalone("db", 7010, offers={"sql": Offer("web", [], fronted=False, passwords=True)}), user("web", 7011, "1")
    )
    row.write_text("old")
    host.deploy(user("web", 7011, "2"))
    row.write_text("new")
    assert (host.paddock("rollback", "web")[0], row.read_text()) == (0, "old")
    host.deploy(user("other", 7012, "1"))
    assert "db also has the data of other" in host.paddock("rollback", "web")[1]


def test_old_releases_go_with_their_programs_and_snapshots(upgraded):
    upgraded.deploy(standalone(program=upgraded.program("3")))
    assert (programs(upgraded), len(history(upgraded)["aside"])) == (["1", "2", "3"], 2)
    upgraded.deploy(standalone(program=upgraded.program("4")), host=Host(keep_releases=1))
    found = history(upgraded)
    assert ([row["release"] for row in found["releases"]], programs(upgraded)) == ([3, 4], ["3", "4"])
    assert found["aside"] == [found["releases"][0]["snapshot"]]


def test_data_that_was_set_aside_on_request_is_never_pruned(upgraded):
    upgraded.paddock("rollback", "web")
    upgraded.deploy(standalone(program=upgraded.program("3")), host=Host(keep_releases=0))
    assert [path.rpartition(".")[2] for path in history(upgraded)["aside"]] == ["before-rollback"]


def test_a_dry_run_shows_the_settings_that_would_change_and_no_secret(host):
    def version(word, colour, **more):
        service = standalone(env={"COLOUR": colour, "API_KEY": f"{word}1", "NOTE": f"say {word}2"}, **more)
        service.secrets = {"WORD": f"{word}2", "PIN": word[:4]}
        service.extra_args = ["--api-key", f"{word}3"]
        service.config = Config(
            "config.json", {}, overrides={"bots": [{"token": f"{word}4"}], "feed": f"http://a/?k={word}5"}
        )
        service.egress = Egress(
            proxy=f"http://me:{word}6@proxy:80", apis={"cloud": Api("https://example.org", f"{word}7")}
        )
        return service

    host.deploy(version("sesame", "red"))
    host.deploy(version("swordfish", "blue", start_timeout=9))
    said = host.paddock("rollback", "--dry-run", "web")[1]
    for line in (
        'env.COLOUR: "blue" -> "red"',
        "start_timeout: 9 -> 120",
        "secrets.PIN: ******** -> ********",
        "restart web",
    ):
        assert line in said.splitlines()
    result = host.paddock("rollback", "--dry-run", "--json", "web")[1]
    assert len(json.loads(result)["settings"]) == 11
    assert [word for word in ("sesa", "swor") if word in said + result] == []
