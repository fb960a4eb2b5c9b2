"""A host with nothing of Paddock's: no packages, no user manager and, on Debian 13, no account."""

import pytest

from tests.support.machine import ON_BOTH

# Logs, and what systemd, sudo and Ansible's own transport keep, change with every connection.
LISTING = (
    r"find / -xdev \( -path /var/log -o -path /tmp -o -path /var/lib/sudo -o -path /var/lib/systemd -o -name .ansible"
    r" -o -name __pycache__ \) -prune -o \( -type d -printf '%p %m\n' \) -o -printf '%p %m %s %T@\n' | sort"
)


@pytest.fixture(autouse=True)
def nothing_is_written(machine):
    assert not machine.root.file("/usr/bin/bwrap").exists
    before = machine.as_root(LISTING)
    yield
    assert set(machine.as_root(LISTING).splitlines()) ^ set(before.splitlines()) == set()


@ON_BOTH
def test_check_mode_shows_the_plan_and_the_units(machine):
    output = machine.play({"nanobot_secrets": {"KEY": "hunter2-hunter2"}}, "--check", "--diff").output
    for expected in (
        "plan: install bubblewrap",
        "plan: keep the services of ai running",
        "plan: fetch nanobot_version 0.3.5",
        "plan: start local-llm-ggml",
        "/.config/systemd/user/nanobot.service",
        "1 x 65536 tokens, f16 cache of 1.4 GiB",
        "+NoNewPrivileges=yes",
        "+ListenStream=127.0.0.1:8900",
    ):
        assert expected in output
    assert ("plan: create the account ai" in output) == (machine.name == "debian13")
    assert "hunter2" not in output


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        (
            {"paddock_services": ["local_llm", "nanbot"]},
            "paddock_services: nanbot is not a service. Did you mean nanobot?",
        ),
        ({"paddock_services": ["nanobot"]}, "Add local_llm to paddock_services"),
        ({"nanobot_port": 50080}, "local_llm_port and nanobot_port are both 50080"),
        ({"nanobot_private_mounts": ["../.ssh"]}, "nanobot_private_mounts: '../.ssh' is not a folder inside"),
        ({"local_llm_model": "/srv/none.gguf"}, "local_llm_model: /srv/none.gguf is not a file"),
        ({"local_llm_slots": 900}, "The nearest setting that fits: local_llm_slots: "),
        ({"local_rerank_device": "gpu"}, "This host's cards: none."),
    ],
)
def test_a_bad_inventory_is_refused_by_the_check_that_comes_first(machine, variables, expected):
    chosen = {"paddock_services": ["local_llm", "local_rerank", "nanobot"]}
    assert expected in machine.deploy(chosen | variables, check=False, check_mode=True).message


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"nanobot_prot": 1}, "nanobot_prot is not a variable that Paddock knows. Did you mean nanobot_port?"),
        ({"paddock_user": "root"}, "Set paddock_user to an ordinary account"),
    ],
)
def test_a_bad_inventory_stops_before_the_host_role_acts(machine, variables, expected):
    assert expected in machine.play(variables, check=False).message


def test_a_foreign_listener_stops_the_run_before_the_host_role_acts(machine):
    with machine.foreign_server(8900):
        assert "nanobot_api_port is 8900, where another program" in machine.play(check=False).message
