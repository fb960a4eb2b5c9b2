"""The copy of Paddock's code that a host gets."""

import ast
import subprocess
import sys

import pytest
from lab.common import ROOT

from plugins.module_utils import files
from plugins.module_utils.install import own_code

# What the units and the stored descriptions of released versions start.
RELEASED = (
    *("host.prepare", "host.upkeep", "host.metrics", "sandbox.launcher", "sandbox.init", "cli.inside", "cli.paddock"),
    *("adapters.signal.gate", "adapters.signal.courier"),
)
# Runs run.py for each name, and notes the `main` that it calls instead of carrying that out.
DRIVER = """
import runpy, sys

class Called(BaseException):
    pass

def stop_at_main(frame, event, argument):
    if frame.f_code.co_name == "main" and frame.f_back.f_code.co_filename == script:
        raise Called(frame.f_code.co_filename)

script, *names = sys.argv[1:]
for name in names:
    sys.argv = [script, name]
    sys.settrace(stop_at_main)
    try:
        runpy.run_path(script, run_name="__main__")
    except Called as called:
        print(called)
"""


def imported(file):
    """The files that a file's import statements name. Ansible follows nothing else."""
    for node in ast.walk(ast.parse(own_code.sources()[file])):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = "/".join([*file.split("/")[: -node.level], *(node.module or "").split(".")]).rstrip("/")
            yield from (f"{base}.py", *(f"{base}/{alias.name}.py" for alias in node.names))


def test_every_module_is_reached_by_imports_from_the_reconcile_module():
    assert "from ..module_utils import bundle" in (ROOT / "plugins/modules/reconcile.py").read_text()
    reached, waiting = set(), {"paddock/bundle.py"}
    while waiting:
        reached |= waiting
        waiting = {found for file in waiting for found in imported(file) if found in own_code.sources()} - reached
    assert {file for file in own_code.sources() if not file.endswith("__init__.py")} - reached == {"run.py"}


def test_each_released_name_leads_to_a_main_in_the_installed_copy(tmp_path):
    for name, text in own_code.sources().items():
        files.write(tmp_path / "copy" / name, text.encode(), durable=False)
    (tmp_path / "current").symlink_to("copy")
    argv = [sys.executable, "-I", "-S", "-B", "-c", DRIVER, tmp_path / "current/run.py", *RELEASED]
    found = subprocess.run(argv, capture_output=True, text=True, check=True).stdout.splitlines()
    modules = (own_code.RENAMED.get(name, name).replace(".", "/") for name in RELEASED)
    assert found == [f"{tmp_path}/copy/paddock/{module}.py" for module in modules]


@pytest.mark.parametrize("damage", [lambda path: path.write_text("edited"), lambda path: path.unlink()])
def test_a_damaged_copy_is_mended(stack, damage):
    damage(own_code.folder(stack.layout) / "paddock/sandbox/init.py")
    assert stack.deploy()["steps"] == ["install Paddock's own code"]
    assert own_code.intact(stack.layout)


def test_every_module_loads_with_the_standard_library_alone():
    names = [file[8:-3].replace("/", ".") for file in own_code.sources() if file.startswith("paddock/")]
    loading = "".join(f"import module_utils.{name}\n" for name in names if not name.endswith("__init__"))
    subprocess.run([sys.executable, "-S", "-B", "-c", loading], cwd=ROOT / "plugins", check=True)
