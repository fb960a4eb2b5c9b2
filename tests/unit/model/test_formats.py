import json
import random
import tomllib

import pytest
import yaml

from plugins.module_utils.model import formats

PIECES = [*"\"'\\\n\r\t\x01\x7f\x85\u2028\ufeff#.é🦞", ": ", " = ", "[a]", "true", "null", "1e5", "- ", "*a", "", "key"]
READERS = {"a.json": json.loads, "a.toml": tomllib.loads, "a.yaml": yaml.safe_load}


def anything(dice, depth):
    def text():
        return "".join(dice.choices(PIECES, k=dice.randrange(4)))

    if depth == 0 or (depth < 4 and dice.random() < 0.3):
        return {text(): anything(dice, depth + 1) for _ in range(dice.randrange(4))}
    if depth < 4 and dice.random() < 0.3:
        return [anything(dice, depth + 1) for _ in range(dice.randrange(3))]
    return dice.choice([text(), text(), True, False, -7, 2**40, 0.5, 1e-05, 1e22])


@pytest.mark.parametrize("path", READERS)
def test_any_tree_reads_back_the_same(path):
    dice = random.Random(5)
    for _ in range(400):
        tree = anything(dice, 0)
        assert json.dumps(READERS[path](formats.dump(tree, path)), sort_keys=True) == json.dumps(tree, sort_keys=True)


def test_toml_has_tables_that_people_can_read_and_leaves_out_nulls():
    tree = {"a": {"b": {"c": 1, "none": None}}, "top": 1, "list": [{"x": {"y": 1}}, {}]}
    assert formats.dump(tree, "a.toml") == "top = 1\n\n[a.b]\nc = 1\n\n[[list]]\n\n[list.x]\ny = 1\n\n[[list]]\n"
