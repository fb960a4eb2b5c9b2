import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.state import store


def test_a_newer_format_is_refused(layout):
    files.write(layout.state / "format", b"%d\n" % (store.FORMAT + 1))
    with pytest.raises(PaddockError, match="newer Paddock"):
        store.Store(layout)


def test_a_damaged_description_is_reported_unless_it_is_being_replaced(layout):
    stored = store.Store(layout)
    files.write(stored.path("bot", store.DESCRIPTION), b"{")
    assert stored.descriptions(replaced=["bot"]) == {}
    with pytest.raises(PaddockError, match="is damaged"):
        stored.descriptions()
