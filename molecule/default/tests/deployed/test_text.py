"""Users' text reaches the program byte for byte, and their secrets reach nothing else."""

import pytest

from tests.support.background import eventually
from tests.support.plays import Unsafe
from tests.support.texts import awkward

SECRET = "s3cret-of-the-diary"


def marked(text):
    """Ansible's own parser fails on some plain words under that mark, such as =."""
    return Unsafe(text) if "{" in text else text


@pytest.mark.parametrize(("seed", "way"), [(1, "play_role"), (2, "role")])
def test_values_arrive_unchanged(probed, seed, way):
    env, secrets, arguments = ([*map(marked, awkward(seed * 10 + kind, 150))] for kind in range(3))
    named = {"env": {f"E{n}": v for n, v in enumerate(env)}, "secrets": {f"S{n}": v for n, v in enumerate(secrets)}}
    named["env"]["LONG"] = Unsafe("語%$" * 13000)
    getattr(probed, way)("probe", extra_args=arguments, **named)
    environment, received = probed.received()
    for name, value in (named["env"] | named["secrets"]).items():
        assert environment[name.encode()] == value.encode(), name
    assert received == [argument.encode() for argument in arguments]
    assert probed.probe(extra_args=arguments, **named).changed == 0


def test_numbers_arrive_as_they_were_typed(probed):
    typed = (
        "probe_env: {PIN: 0123, VERSION: 1.10, TIME: 12:30, DAY: 2026-01-02}\nprobe_extra_args: [--threads, 4, 0x1F]"
    )
    probed.play(typed, playbook={"roles": ["probe"]})
    environment, arguments = probed.received()
    assert [
        environment[name] for name in (b"PIN", b"VERSION", b"TIME", b"DAY")
    ] == b"0123 1.10 12:30 2026-01-02".split()
    assert arguments == [b"--threads", b"4", b"0x1F"]


def test_loader_variables_reach_the_program_and_not_its_launcher(probed):
    probed.probe(env={"LD_DEBUG": "statistics", "PYTHONPATH": "/nowhere"})
    assert probed.received()[0][b"LD_DEBUG"] == b"statistics"
    launcher = probed.root.file(f"/proc/{probed.show('probe', 'MainPID')}/environ")
    assert probed.sh(f"wc -c < {launcher.path}") == "0"


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"env": {"A": "nul\0"}}, "probe_env: A holds a NUL byte"),
        ({"secrets": {"A": SECRET + "x" * 70000}}, "probe_secrets: A is longer than 64 KiB"),
        ({"secrets": {"A": SECRET + "{{ oops"}}, "probe_secrets"),
        ({"secrets": [f"A={SECRET}"]}, "probe_secrets must be a mapping"),
        ({"extra_args": ["fine", True]}, "probe_extra_args: item 2 is not text"),
    ],
)
def test_what_cannot_arrive_is_refused_by_name(probed, variables, expected):
    named = {f"probe_{name}": value for name, value in variables.items()}
    play = probed.play(named | {"paddock_services": ["probe"]}, "-vvv", check=False)
    assert expected in play.output
    assert play.rc
    assert SECRET not in play.output


def test_no_secret_shows_anywhere(probed):
    plays = [probed.play_role("probe", "--diff", "-vvv", secrets={"KEY": f"{SECRET}-{number}"}) for number in (1, 2)]
    assert probed.received()[0][b"KEY"] == f"{SECRET}-2".encode()
    command = probed.sh("probe-ctl exec -- sleep 654 > /dev/null 2>&1 < /dev/null & echo $!")
    eventually(lambda: probed.run("pgrep -xf 'sleep 654'").rc == 0)
    token = probed.sh("nanobot-ctl exec -- printenv NANOBOT_API_TOKEN")
    places = {
        "the plays": "".join(play.output for play in plays),
        "systemctl show": probed.sh("systemctl --user show --all '*'"),
        "ps": probed.as_root("ps axww"),
        "the journal": probed.as_root("journalctl --all --output=verbose | tr -cd '[:print:]\\n'"),
    }
    probed.sh(f"kill {command}")
    places["removal"] = probed.play_role("probe", "--diff", "-vvv", state="absent").output
    assert "secrets.env" in places["the plays"]
    assert "probe-exec-" in places["systemctl show"]
    assert "reconcile" in places["the journal"]
    assert [place for place, text in places.items() if SECRET in text or token in text] == []


def test_a_secret_that_a_failing_program_prints_is_hidden_in_the_message(probed):
    play = probed.play_role("probe", "--diff", "-vvv", secrets={"PROBE_CRASH": "printed-by-the-program"}, check=False)
    assert "crashing, with ********" in play.output
    assert "printed-by-the-program" not in play.output
    assert "127.0.0.1:7001" not in probed.listeners()
    assert probed.sh("find .config .local/bin -name 'probe*'") == ""
