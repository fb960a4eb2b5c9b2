import sys

from tests.bench import meter


def test_the_peak_is_the_commands_own_however_large_the_caller_is(tmp_path):
    _ballast = b"x" * 200_000_000
    with (tmp_path / "log").open("w") as log:
        succeeded, _, megabytes = meter.run([sys.executable, "-c", "print(len(b'x' * 50_000_000)); exit(3)"], log)
    assert not succeeded
    assert 50 < megabytes < 100
    assert (tmp_path / "log").read_text() == "50000000\n"
