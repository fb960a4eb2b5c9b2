"""A purge deletes the data wherever it is, or says where it still is."""

import pytest

from plugins.module_utils import files
from plugins.module_utils.model.description import Need, Offer
from tests.support.backups import move_to_disk
from tests.support.stand_in_host import standalone


@pytest.fixture
def disk(stack):
    (stack.layout.data_home("web") / "memory").write_text("dear")
    return move_to_disk(stack, "web")


def holders(host):
    return [path for path, (_, content) in host.contents().items() if content == b"dear"]


def test_the_data_behind_a_link_is_deleted_with_its_snapshots(stack, disk):
    stack.deploy(standalone(program=stack.program("2")))
    assert len(holders(stack)) == 2
    assert f"delete {disk}/web" in stack.deploy(purge=["web"], check=True)["steps"]
    assert (stack.paddock("purge", "--yes", "web")[0], holders(stack)) == (0, [])
    assert not stack.layout.data_home("web").is_symlink()


def test_a_purge_that_is_killed_at_any_step_can_be_repeated(stack, disk):
    for _ in stack.steps.kill_at_each(lambda: stack.deploy(purge=["web"])):
        if "web" not in stack.stored.descriptions():
            break
    assert holders(stack) == []


def test_a_link_to_a_missing_disk_is_refused_and_deleting_the_link_cures_that(stack, disk):
    disk.rename(stack.folder / "away")
    status, said = stack.paddock("purge", "--yes", "web")
    assert (status, f"is a link to {disk}/web" in said, "web" in stack.pids()) == (1, True, True)
    stack.layout.data_home("web").unlink()
    assert stack.paddock("purge", "--yes", "web")[0] == 0


@pytest.mark.parametrize("target", ["home", "shared", "data_homes"])
def test_a_link_to_what_holds_more_than_this_services_data_is_refused(stack, disk, target):
    stack.layout.data_home("web").unlink()
    stack.layout.data_home("web").symlink_to(getattr(stack.layout, target))
    before = stack.contents()
    status, said = stack.paddock("purge", "--yes", "web")
    assert (status, "also holds" in said, stack.contents()) == (1, True, before)


def test_what_stays_is_named(stack):
    offers, env = {"sql": Offer("web", [], fronted=False, passwords=True)}, stack.layout.env_file("web")
    stack.deploy(standalone("db", 7010, offers=offers), standalone(needs={"sql": Need("db")}))
    files.write(stack.folder / "dotfiles/web.env", b"A=1\n")
    files.link(env, str(stack.folder / "dotfiles/web.env"))
    said = stack.paddock("purge", "--yes", "web")[1]
    assert f"still at {stack.folder}/dotfiles/web.env" in said
    assert "still in the data of db" in said
