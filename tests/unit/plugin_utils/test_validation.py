"""A role from outside the collection may have any spec that Ansible accepts."""

import pytest

from plugins.module_utils.errors import PaddockError
from tests.support.inventory import read

DESCRIPTION = """\
__parrot_service:
  name: parrot
  summary: "{{ parrot_x | default('undefined') }}"
  program: {source: path, executable: /usr/bin/python3}
  processes: [[-V]]
"""
LOGIN = "{user: {type: str, required: true}, pin: {type: int, no_log: true}, tries: {type: int, default: 3}}"


def parrot(folder, option, variables, spec="meta/argument_specs.yml"):
    files = {spec: f"argument_specs: {{main: {{options: {{parrot_x: {option}}}}}}}", "vars/main.yml": DESCRIPTION}
    for name, text in files.items():
        (folder / "roles/parrot" / name).parent.mkdir(parents=True)
        (folder / "roles/parrot" / name).write_text(text)
    inventory = read(folder, variables)
    inventory.loader.set_basedir(str(folder))
    return inventory


def value_of(inventory):
    return inventory.settings_of(inventory.choose(["parrot"])["parrot"])["parrot_x"]


@pytest.mark.parametrize(
    ("option", "written", "value"),
    [
        ("{choices: [INFO, DEBUG]}", "DEBUG", "DEBUG"),
        ("{choices: [INFO, DEBUG]}", "debug", "DEBUG"),
        ("{choices: [m, M]}", "M", "M"),
        ("{choices: ['yes', 'no', ask]}", "no", "no"),
        ("{type: int}", "0", 0),
        ("{type: int}", "-1", -1),
        ("{type: int}", "10737418240", 10737418240),
        ("{type: int, choices: [0, 1]}", "'1'", 1),
        ("{type: int}", "null", None),
        ("{type: float}", "0.7", 0.7),
        ("{type: float}", "'1e-3'", 0.001),
        ("{type: bytes}", "2K", 2048),
        ("{type: path}", "~/$HOME", "~/$HOME"),
        ("{type: str}", "1.10", "1.10"),
        ("{type: raw, default: auto}", "fast", "fast"),
        ("{type: list, elements: float}", "[1, '2.5']", [1.0, 2.5]),
        ("{type: list, elements: int}", "0, 1", [0, 1]),
        ("{type: list, elements: path}", "[~/a]", ["~/a"]),
        ("{type: list, elements: str, choices: [GET, PUT]}", "[get, PUT]", ["GET", "PUT"]),
        ("{type: list}", "[{a: 1}, true]", [{"a": 1}, True]),
        ("{type: dict}", "{a: [1, true]}", {"a": [1, True]}),
        (f"{{type: dict, options: {LOGIN}}}", "{user: 007, pin: '0'}", {"user": "007", "pin": 0, "tries": 3}),
        (f"{{type: list, elements: dict, options: {LOGIN}}}", "[{user: a}]", [{"user": "a", "tries": 3, "pin": None}]),
    ],
)
def test_a_value_arrives_in_its_specs_type(tmp_path, option, written, value):
    assert repr(value_of(parrot(tmp_path, option, f"parrot_x: {written}"))) == repr(value)


@pytest.mark.parametrize(
    ("option", "variables", "summary"),
    [
        ("{aliases: [parrot_y], default: a}", "parrot_y: b", "b"),
        ("{default: a}", "", "a"),
        ("{type: int}", "", "undefined"),
    ],
)
def test_the_description_sees_an_alias_a_default_or_nothing(tmp_path, option, variables, summary):
    assert parrot(tmp_path, option, variables).describe(["parrot"])[0].summary == summary


@pytest.mark.parametrize("spec", ["meta/argument_specs.yaml", "meta/main.yml"])
def test_the_spec_may_lie_wherever_ansible_looks(tmp_path, spec):
    assert value_of(parrot(tmp_path, "{type: int}", "parrot_x: '7'", spec)) == 7


@pytest.mark.parametrize(
    ("option", "variables", "message"),
    [
        ("{required: true}", "", "parrot_x has no default. Set it"),
        ("{type: float}", "parrot_x: warm", "parrot_x is 'warm', which is not a number"),
        ("{choices: [INFO, DEBUG]}", "parrot_x: loud", "parrot_x cannot be 'loud'. Choose from: DEBUG, INFO"),
        ("{choices: [INFO, DEBUG]}", "parrot_x: DEBG", "Did you mean DEBUG"),
        ("{type: list, choices: [a]}", "parrot_x: [b]", "parrot_x does not fit .* no match for: b"),
        ("{type: dict, options: {a: {required: true}}}", "parrot_x: {}", "missing required arguments: a"),
    ],
)
def test_a_value_that_the_spec_forbids_is_refused(tmp_path, option, variables, message):
    with pytest.raises(PaddockError, match=message):
        value_of(parrot(tmp_path, option, variables))


@pytest.mark.parametrize(
    ("option", "written"),
    [
        *((f"{{type: {kind}, no_log: true}}", "hunter2") for kind in ("int", "float", "bool", "dict", "bytes")),
        ("{choices: [a], no_log: true}", "hunter2"),
        ("{type: list, elements: int, no_log: true}", "[hunter2]"),
        (f"{{type: dict, options: {LOGIN}}}", "{user: a, pin: hunter2}"),
        ("{type: dict, options: {pin: {type: float, no_log: true}}}", "{pin: hunter2}"),
        ("{type: dict, no_log: true, options: {pin: {type: int}}}", "{pin: hunter2}"),
        (f"{{type: dict, options: {LOGIN}}}", "{pin: '{{ hunter2 }}'}"),
    ],
)
def test_no_refusal_shows_a_secret(tmp_path, option, written):
    with pytest.raises(PaddockError, match="parrot_x") as refusal:
        value_of(parrot(tmp_path, option, f"parrot_x: {written}"))
    assert "hunter2" not in str(refusal.value)
