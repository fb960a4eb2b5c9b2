"""A host that has lost its manager, part of a program, or the time to start."""

import pytest

from tests.support import fleet
from tests.support.background import eventually

DUMMIES = "find ~ /tmp /run/user/$UID -maxdepth 4 -name '.paddock-audit-*' 2>/dev/null || true"


@pytest.fixture
def gpu(gpus, desk):
    yield gpus["gpu2"]
    fleet.await_serving(desk, "gpu1", "gpu2")


def test_a_killed_manager_is_named_and_the_command_that_is_offered_starts_it(gpu):
    gpu.sh("paddock status")  # This opens the connection. A login after the kill would start a new manager.
    gpu.as_root("systemctl kill --signal=KILL user@$(id -u ai).service")
    eventually(lambda: "manager of ai is not running" in gpu.run("paddock status").stdout)
    said = gpu.run("local-llm-ggml-ctl restart").stderr
    assert "manager of ai is not running" in said
    gpu.as_root(said.partition("Run: sudo ")[2].splitlines()[0])
    eventually(lambda: gpu.run("paddock doctor").rc == 0)


def test_a_program_that_has_lost_a_file_is_found_and_fetched_again(desk):
    (lost,) = desk.sh("ls .local/share/paddock/programs/prometheus-*/conda-meta/prometheus-*.json").split()
    desk.sh(f"rm {lost}")
    assert lost in desk.run("paddock doctor").stdout
    before = desk.show("monitoring", "MainPID")
    desk.play()
    assert (desk.run(f"test -e {lost}").rc, "lost files" in desk.run("paddock doctor").stdout) == (0, False)
    assert desk.show("monitoring", "MainPID") != before


@pytest.mark.parametrize("end", ["its time runs out", "it is killed"])
def test_an_audit_that_is_cut_short_leaves_no_dummies_and_the_service_then_starts(desk, end):
    desk.role("monitoring", start_timeout=15)
    assert desk.show("monitoring", "TimeoutStartUSec") == "15s"
    desk.sh(
        "rm $XDG_RUNTIME_DIR/paddock/launch/monitoring/audited; systemctl --user restart --no-block monitoring\n"
        "timeout 60 sh -c 'until ls -d .paddock-audit-* >/dev/null 2>&1; do :; done'\n"
        f"pkill -{'KILL' if 'killed' in end else 'STOP'} -u ai -f '[j]obs.prestart monitoring'"
    )
    eventually(lambda: desk.show("monitoring", "NRestarts") == "1" and desk.run("monitoring-ctl status").rc == 0, 90)
    assert desk.sh(DUMMIES) == ""
    desk.role("monitoring")
