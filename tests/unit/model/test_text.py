import datetime

import pytest

from plugins.module_utils.errors import PaddockError, redact
from plugins.module_utils.model import text, trees


def test_a_mistyped_entry_does_not_show_its_value():
    with pytest.raises(PaddockError, match="'KEY=' is not a variable name"):
        text.check_environment({"KEY=hunter2": ""}, "secrets")


def test_the_total_size_is_limited():
    with pytest.raises(PaddockError, match="256 KiB in all"):
        text.check_environment({f"V{n}": "x" * 60000 for n in range(5)}, "env")


@pytest.mark.parametrize("value", [{1: 2}, float("nan"), datetime.date(2026, 1, 2), b"bytes", "\0", "\ud800"])
def test_a_tree_holds_only_what_json_can(value):
    with pytest.raises(PaddockError, match="config"):
        text.check_tree({"a": [value]}, "config")


@pytest.mark.parametrize(("width", "depth"), [(1, 40), (9, 30)])
def test_a_deep_or_exploding_tree_is_refused(width, depth):
    tree = []
    for _ in range(depth):
        tree = [tree] * width
    with pytest.raises(PaddockError, match="too large"):
        text.check_tree(tree, "config")


def test_an_overlay_merges_mappings_and_lands_on_the_existing_spelling():
    base = {"a": {"maxTokens": 1, "list": [1], "kept": 1}}
    over = {"a": {"max_tokens": 2, "list": [2]}}
    assert trees.overlay(base, over) == {"a": {"maxTokens": 2, "list": [2], "kept": 1}}
    assert base["a"]["maxTokens"] == 1


def test_secret_keys_are_masked():
    shown = trees.masked({"p": {"apiKey": "k", "passwords": ["p"], "model": "m"}})
    assert shown == {"p": {"apiKey": trees.HIDDEN, "passwords": [trees.HIDDEN], "model": "m"}}


def test_each_line_of_a_secret_is_redacted():
    assert redact("saw second, then first", ["first\nsecond", ""]) == "saw ********, then ********"
