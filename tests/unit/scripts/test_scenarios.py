import json
import os
import re
import subprocess
import sys

import pytest
from lab import scenarios
from lab.common import LabError

TESTS = """
import pytest

def test_passes(): pass

@pytest.mark.parametrize("number", range(6))
def test_fails(number): raise ValueError("ok: [one]\\nfatal: the\\ncause" + "." * 9999)

def test_lacks_a_fixture(missing): pass
"""


def test_the_closing_lines_name_the_first_failed_tests_and_their_causes(tmp_path):
    assert scenarios.failures(tmp_path / "report.xml") == []
    (tmp_path / "test_it.py").write_text(TESTS)
    argv = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--junit-xml=report.xml"]
    subprocess.run(argv, cwd=tmp_path, capture_output=True, check=False)
    *named, last = scenarios.failures(tmp_path / "report.xml")
    assert [line.rstrip(".") for line in named] == [f"test_fails[{n}]: fatal: the cause" for n in range(5)]
    assert (last, len(named[0]) < 500) == ("... and 2 more", True)


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ({"fail": {"msg": "the cause " * 20}}, r"default ➜ converge: .*(the cause ){19}"),
        ({"debug": {"msg": "hello"}, "changed_when": True}, r"default ➜ idempotence: .*=> The second"),
    ],
)
def test_where_no_test_failed_they_name_molecules_step_and_its_error(task, expected, tmp_path):
    tasks = [{"name": "The first", "debug": {"msg": "all is well"}}, {"name": "The second", **task}]
    scenario = tmp_path / "molecule/default"
    scenario.mkdir(parents=True)
    (scenario / "converge.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    (scenario / "molecule.yml").write_text("{prerun: false, scenario: {test_sequence: [converge, idempotence]}}")
    environment = os.environ | {"MOLECULE_EPHEMERAL_DIRECTORY": str(tmp_path / "state"), "PY_COLORS": "1"}
    with (tmp_path / "log").open("wb") as log:
        subprocess.run(["molecule", "test"], cwd=tmp_path, env=environment, stdout=log, stderr=log, check=False)
    (line,) = scenarios.failed_step(tmp_path / "log")
    assert re.match(expected, line), line
    assert "all is well" not in line.partition("Origin")[0]


@pytest.mark.parametrize("failing", scenarios.REPORTS)
def test_a_failure_in_any_part_is_shown_and_fails_the_run_once_all_have_run(failing, tmp_path, monkeypatch, capfd):
    def stand_in(name):
        return ["python", "-c", f"open({str(tmp_path / name)!r}, 'w'); print('from {name}'); exit({name == failing})"]

    monkeypatch.setattr(scenarios, "_COMMANDS", {name: stand_in(name) for name in scenarios.REPORTS})
    monkeypatch.setattr(scenarios, "REPORTS", {name: tmp_path / f"{name}.xml" for name in scenarios.REPORTS})
    monkeypatch.setattr(scenarios, "STATE", tmp_path)
    monkeypatch.setattr(scenarios.demo, "tidy", (tmp_path / "tidied").touch)
    with pytest.raises(LabError, match=f"These tests failed: {failing}.\nfrom {failing}$"):
        scenarios.main()
    assert set(re.findall("default|unit|fleet", capfd.readouterr().out)) == {"default", failing}
    assert all((tmp_path / name).exists() for name in (*scenarios.REPORTS, "tidied"))
