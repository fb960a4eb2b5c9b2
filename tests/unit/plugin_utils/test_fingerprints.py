import re

import pytest

from plugins.plugin_utils import fingerprints, roles
from tests.support.inventory import read


def marks(folder, text):
    inventory = read(folder, text)
    return fingerprints.of_roles(inventory, inventory.choose(["local_llm", "nanobot"]))


def differing(one, other):
    return {name for name in one.keys() | other.keys() if one.get(name) != other.get(name)}


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("", "unrelated: 1", set()),
        ("", "nanobot_port: 1234", {"nanobot"}),
        ("nanobot_env: {A: 010}", "nanobot_env: {A: 8}", {"nanobot"}),
        ("x: a\nnanobot_env: {A: '{{ x }}'}", "x: b\nnanobot_env: {A: '{{ x }}'}", {"nanobot"}),
        ("", "tools_bridge_port: 1234", {"tools_bridge"}),
        ("", "paddock_hub_url: https://example.org", set(roles.own_names())),
    ],
)
def test_a_fingerprint_changes_with_what_its_role_reads(tmp_path, before, after, changed):
    assert differing(marks(tmp_path, before), marks(tmp_path, after)) == changed


@pytest.mark.parametrize("line", ["postgresql_port: \"{{ lookup('pipe', 'touch MARK') }}\"", "postgresql_prot: 1"])
def test_a_role_that_is_not_chosen_has_nothing_evaluated_and_nothing_refused(tmp_path, line):
    found = marks(tmp_path, line.replace("MARK", str(tmp_path / "mark")))
    assert set(roles.own_names()) - found.keys() == {"postgresql"}
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("role", [*roles.own_names(), "service"])
def test_a_role_reads_nothing_that_its_fingerprint_lacks(tmp_path, role):
    """A variable that is missing here fails to render, unless its absence is provided for."""
    text = "".join((roles.OWN / role / f"{kind}/main.yml").read_text() for kind in ("defaults", "vars"))
    expressions = " ".join(re.findall(r"\{[{%].*?[}%]\}", text, re.DOTALL))
    assert set(re.findall(r"(?:lookup|query|q)\('([\w.]+)'", expressions)) <= {"ansible.builtin.file"}
    provided_for = re.findall(r"(?<![\w.'])([a-z]\w*) *(?:\| *d(?:efault)?\(|is (?:not |un)?defined)", expressions)
    assert [name for name in provided_for if not name.startswith((f"{role}_", "paddock_"))] == []
    assert not re.search(r"\b(hostvars|vars|ansible_\w+|inventory_\w+|now\(|random)\b", expressions)
