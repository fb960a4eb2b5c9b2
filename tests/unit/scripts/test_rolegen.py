"""The roles' generated files."""

import re
import shutil

import pytest
import yaml
from lab.common import ROOT
from rolegen import outputs, sources

from plugins.plugin_utils import roles
from tests.support.inventory import read


@pytest.fixture
def root(tmp_path):
    shutil.copytree(ROOT / "roles", tmp_path / "roles")
    outputs.write(tmp_path)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("role", sorted(roles.OWN.iterdir()), ids=lambda path: path.name)
def test_each_readmes_example_is_accepted_and_changes_something(tmp_path, role):
    (text,) = re.findall(r"```yaml\n(.+?)```", (role / "README.md").read_text(), re.DOTALL)
    specs = yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]
    assert specs["settings"]["examples"] == text
    assert "main" not in specs  # Ansible would refuse every setting that is given as a parameter of the role.
    (play,) = yaml.safe_load(text)
    names = [name.removeprefix("paddock.stack.") for name in play["roles"]]
    listed = play["vars"].get("paddock_services", [name for name in names if name != "host"])
    inventory = read(tmp_path, yaml.safe_dump(play["vars"]))
    assert {service.role for service in inventory.describe(listed)} >= set(listed)
    found = roles.Role(role, inventory.loader)
    settings = inventory.settings_of(found)
    assert all(found.defaults[name] != settings[name] == value for name, value in play["vars"].items())


def test_a_shared_option_is_changed_in_one_place(root):
    edit(root / sources.COMMON, "default: 900", "default: 901")
    assert root / "roles/hermes/README.md" in outputs.stale(root)
    outputs.write(root)
    for name in ("hermes", "moltis"):
        assert yaml.safe_load((root / f"roles/{name}/defaults/main.yml").read_text())[f"{name}_timeout"] == 901
    assert outputs.stale(root) == {}


def test_an_edit_to_a_generated_file_is_noticed(root):
    edit(root / "roles/hermes/tasks/main.yml", "false", "true")
    assert list(outputs.stale(root)) == [root / "roles/hermes/tasks/main.yml"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[service,", "[servce,", "there is no group servce"),
        ("  ui_port:", "  ui_prot:", "ui_port needs a description, a type and a default"),
        ("summary:", "sumary:", "sumary"),
    ],
)
def test_a_mistake_in_a_source_names_its_file(root, old, new, message):
    edit(root / "roles/nanobot/meta/settings.yml", old, new)
    with pytest.raises(sources.SourceError, match=f"nanobot/meta/settings.yml: .*{message}"):
        outputs.stale(root)
