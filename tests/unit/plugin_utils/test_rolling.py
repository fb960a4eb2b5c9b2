import pytest

from plugins.module_utils.errors import PaddockError
from plugins.plugin_utils import rolling


def test_inference_hosts_come_first_and_each_group_has_a_canary():
    kinds = {f"desk{n}": rolling.USERS for n in range(9)} | {"both": rolling.BOTH, "gpu": rolling.SERVERS}
    found = rolling.order(kinds, ["1", "25%"])
    assert found["hosts"][:3] == ["gpu", "both", "desk0"]
    assert found["sizes"] == [1, 1, 1, 2, 2, 2, 2]
    assert [found["before"][f"desk{n}"] for n in range(4)] == [2, 3, 3, 5]


@pytest.mark.parametrize("batch", ["0", "0%", "half", "-1", "1.5"])
def test_a_batch_that_is_no_size_is_refused(batch):
    with pytest.raises(PaddockError, match="paddock_batches"):
        rolling.order({"a": rolling.USERS}, [batch])


def test_a_long_row_ends_after_a_whole_word_and_shows_that_there_is_more():
    rows = rolling.table({"a": ("changed", "start local-llm-ggml, " * 20), "b": ("unchanged", "")})
    assert set(rows[1].split()) == {"a", "changed", "start", "local-llm-ggml,", "..."}
    assert (len(rows[1]) < 220, rows[2]) == (True, "b     unchanged")
