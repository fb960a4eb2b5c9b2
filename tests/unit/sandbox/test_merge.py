import json

import pytest

from plugins.module_utils.sandbox.merge import merge_config


def test_managed_keys_come_and_go_and_the_programs_own_stay(tmp_path):
    path = tmp_path / "config.json"
    merge_config(str(path), {"a": {"kept": 1, "dropped": 1}, "gone": {"b": 1}})
    path.write_text(json.dumps({"a": {"kept": True, "dropped": 1, "own": 1}, "gone": {"b": 1}}))
    merge_config(str(path), {"a": {"kept": 1}})
    assert json.dumps(json.loads(path.read_text())) == '{"a": {"kept": 1, "own": 1}}'


@pytest.mark.parametrize("content", ["{", "[]", "[" * 100_000], ids=["cut", "list", "deep"])
def test_an_unreadable_config_is_kept_aside(tmp_path, content):
    path = tmp_path / "config.json"
    path.write_text(content)
    merge_config(str(path), {"a": 1})
    assert json.loads(path.read_text()) == {"a": 1}
    assert [aside.read_text() for aside in tmp_path.glob("*.unreadable-*")] == [content]
