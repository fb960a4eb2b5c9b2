import subprocess
import sys

from lab import scenarios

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
