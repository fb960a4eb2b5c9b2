import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model import mounts
from plugins.module_utils.model.mounts import Mount


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("", []),
        (" health\tdiary ", ["health", "diary"]),
        ("health, diary,", ["health", "diary"]),
        ("'my diary':ro \"a, b\"", ["my diary:ro", "a, b"]),
        ("Bob's Ann's", ["Bob's", "Ann's"]),
    ],
)
def test_split(line, names):
    assert mounts.split(line, "list") == names


def test_an_unclosed_quote_is_refused():
    with pytest.raises(PaddockError, match="not closed"):
        mounts.split("health 'my diary", "list")


def test_private_mounts_are_tidied_and_read_only_wins():
    listed = ["diary/2026/", "./diary", "~/agent-private/diary:ro"]
    assert mounts.private(listed, "list") == [Mount("diary", False), Mount("diary/2026", True)]


@pytest.mark.parametrize("name", ["", ".", "..", "a/../..", "/etc", "~/x", "*", "a:rx", "a\nb", 'a"', "a\\", "x" * 256])
def test_a_bad_private_name_is_refused(name):
    with pytest.raises(PaddockError, match=r"^list: "):
        mounts.private([name], "list")


def test_extra_mounts_are_read_only_unless_marked():
    assert mounts.extra(["/srv/a", "~/b:rw"], "list") == [Mount("/srv/a", False), Mount("~/b", True)]


@pytest.mark.parametrize("path", ["", "relative", "~other/x", "/srv/../etc"])
def test_an_extra_mount_needs_a_full_path(path):
    with pytest.raises(PaddockError, match="not a full path"):
        mounts.extra([path], "list")


def test_the_number_of_mounts_is_limited():
    assert len(mounts.private(map(str, range(64)), "list")) == 64
    with pytest.raises(PaddockError, match="more than 64"):
        mounts.private(map(str, range(65)), "list")
