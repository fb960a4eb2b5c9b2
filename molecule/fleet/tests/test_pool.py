import base64
import json
import time

import pytest
from lab import demo, models, packaged

from tests.support import fleet
from tests.support.background import eventually, serving
from tests.support.mirror import Mirror, sha256

STATE = ".local/state/paddock"
UNITS = ("paddock-switchboard", "local-llm-ggml")


@pytest.fixture(autouse=True)
def both_serve(desk):
    fleet.await_serving(desk, "gpu1", "gpu2")


def test_hosts_with_no_route_out_have_converged(desk, gpus):
    for machine in (desk, *gpus.values()):
        assert machine.as_root("ip route show default") == ""
        assert json.loads(machine.sh("paddock status --json"))["healthy"]


def test_apt_waits_for_a_controller_with_a_slow_link_and_keeps_nothing_of_that(gpus):
    for gpu in gpus.values():
        assert 'Acquire::http::Timeout "86400";' in gpu.as_root("cat /root/apt-settings")
        assert gpu.as_root("apt-config dump Acquire::http::Timeout; find /root /tmp -name apt.conf") == ""


def test_the_assistant_answers_through_the_pool(desk):
    assert "127.0.0.1:50080" not in desk.listeners()
    assert "Paris" in demo.closing_check(desk.lab, "ai", "nanobot")


def test_an_assistant_keeps_to_one_server(desk):
    before = fleet.servers(desk)
    for _ in range(5):
        fleet.complete(desk)
    assert sorted(row["requests"] - before[name]["requests"] for name, row in fleet.servers(desk).items()) == [0, 5]


def test_only_a_members_certificate_opens_the_one_port_beyond_loopback(desk, gpus):
    for machine in (desk, *gpus.values()):
        assert {address for address in machine.listeners() if not address.startswith("127.")} == {"0.0.0.0:50443"}
    desk.sh("openssl req -x509 -newkey ed25519 -nodes -subj /CN=stranger -keyout own.pem -out own.pem")
    for row in fleet.servers(desk).values():
        ask = f"curl -sk -o /dev/null -w %{{http_code}} -H 'X-Paddock-Capability: chat' https://{row['address']}:50443"
        assert desk.run(f"{ask}/v1/models").stdout == "000"
        assert desk.run(f"{ask}/v1/models --cert own.pem").stdout == "000"
        assert desk.run(f"{ask}/v1/models --cert {STATE}/switchboard/pool.pem").stdout == "200"
        assert desk.run(f"{ask}/slots --cert {STATE}/switchboard/pool.pem").stdout == "403"


def test_keys_stay_on_their_hosts(desk, gpus):
    holders = desk.sh(f"grep -rl 'PRIVATE KEY' {STATE} | sort").split()
    assert holders == [f"{STATE}/pool/authority.pem", f"{STATE}/switchboard/pool.pem"]
    search = f"grep -rl -e key-of-gpu -e {base64.b64encode(b'Bearer key-of-g').decode()} {STATE}"
    assert "haproxy.cfg" in gpus["gpu1"].sh(search)
    assert desk.run(search).rc == 1
    key = gpus["gpu1"].sh(f"grep -A1 'BEGIN PRIVATE' {STATE}/pool/authority.pem | tail -1")
    assert key[-20:] not in fleet.rollout(None, "-vv", "--diff", limit="gpu1").output


def test_a_certificate_that_nears_its_end_is_renewed_by_the_host_itself(desk, gpus):
    gpu, pem, authority = gpus["gpu2"], f"{STATE}/switchboard/pool.pem", f"{STATE}/pool/authority.pem"
    before = gpu.pids(UNITS)
    gpu.sh(f"openssl req -new -key {pem} -subj /CN=short | openssl x509 -req -CA {authority} -days 9 > short")
    gpu.sh(f"openssl verify -trusted {authority} short; openssl pkey -in {pem} >> short; mv short {pem}")
    eventually(lambda: gpu.run(f"openssl x509 -checkend {80 * 86400} -in {pem}").rc == 0, 90)
    address = fleet.servers(desk)["gpu2"]["address"]
    shown = (
        f"openssl s_client -connect {address}:50443 -cert {pem} </dev/null 2>/dev/null | openssl x509 -noout -serial"
    )
    eventually(lambda: desk.sh(shown) == gpu.sh(f"openssl x509 -noout -serial -in {pem}"))
    fleet.await_serving(desk, "gpu1", "gpu2")
    assert gpu.pids(UNITS) == before


def test_a_second_controller_takes_over_with_only_the_inventory(desk, gpus, tmp_path_factory):
    """It enrols a host that has lost its keys, and the first controller then finds nothing to do."""
    home = tmp_path_factory.mktemp("other")
    packaged.install(home / ".ansible/collections")
    authority = f"sha256sum {STATE}/pool/authority.pem"
    before = {machine.name: machine.sh(authority) for machine in (desk, *gpus.values())}
    gpus["gpu2"].sh(f"rm -r {STATE}/pool")
    play = fleet.rollout({"paddock_cache_dir": str(home / "cache")}, playbook="paddock.stack.site", controller=home)
    assert play.table.keys() == before.keys()
    assert [m.name for m in (desk, *gpus.values()) if m.sh(authority) != before[m.name]] == ["gpu2"]
    fleet.await_serving(desk, "gpu1", "gpu2")
    assert fleet.complete(desk)["choices"]
    assert fleet.rollout().table == dict.fromkeys(before, "unchanged")


def test_a_bad_change_stops_at_the_canary(desk, gpus):
    others = {desk: ("paddock-switchboard", "nanobot"), gpus["gpu2"]: UNITS}

    def state():
        return [(fleet.digest(m, f"{STATE}/services"), m.pids(units)) for m, units in others.items()]

    before, canary = state(), fleet.digest(gpus["gpu1"], f"{STATE}/services/local-llm-ggml")
    bad = {"local_llm_env": {"LLAMA_ARG_NUMA": "no-such-kind"}, "nanobot_env": {"NEW": "1"}}
    assert set(fleet.rollout(bad, "--check").table.values()) == {"would change"}
    play = fleet.rollout(bad, check=False)
    assert play.rc == 2
    assert play.table == {"gpu1": "failed", "gpu2": "untouched", "desk": "untouched"}
    assert "error while handling environment variable" in play.output
    assert state() == before
    assert fleet.digest(gpus["gpu1"], f"{STATE}/services/local-llm-ggml") == canary
    ask = 'curl -fsS -H \'Authorization: Bearer key-of-gpu1\' -d \'{"prompt":"A","max_tokens":2}\''
    assert json.loads(gpus["gpu1"].sh(f"{ask} 127.0.0.1:50080/v1/completions"))["choices"]
    fleet.await_serving(desk, "gpu1", "gpu2")


def test_a_host_that_cannot_be_enrolled_halts_the_rollout_before_it_begins():
    wrong = {"paddock_pool_address": "{{ 'gpu2.lan' if inventory_hostname == 'gpu2' else '' }}"}
    play = fleet.rollout(wrong, check=False)
    assert play.table == {"gpu1": "untouched", "gpu2": "failed", "desk": "untouched"}
    assert "is not an IP address" in play.output


def test_a_rolling_change_loses_no_request_even_when_it_changes_the_model(desk, gpus):
    """The new model is the old one with a key renamed that does not matter."""
    for gpu in gpus.values():
        gpu.sh("sed '0,/file_type/s//file_kind/' /srv/small-models/chat.gguf > other.gguf")
    for change in ({"local_llm_model": "~/other.gguf"}, {}):
        before = [gpu.pids(UNITS) for gpu in gpus.values()]
        with fleet.steady_stream(desk) as requests:
            play = fleet.rollout(change)
        assert play.table == dict.fromkeys(("desk", "gpu1", "gpu2"), "changed")
        for gpu, old in zip(gpus.values(), before, strict=True):
            assert gpu.pids(UNITS)["local-llm-ggml"] != old["local-llm-ggml"]
        assert [request for request in requests if request["failure"]] == []
        assert len(requests) > 20
        fleet.await_serving(desk, "gpu1", "gpu2")


def test_a_host_that_dies_loses_only_what_was_in_flight_and_keeps_its_place(desk, gpus):
    before = fleet.servers(desk)
    fleet.complete(desk)
    (used,) = (name for name, row in fleet.servers(desk).items() if row["requests"] > before[name]["requests"])
    (other,) = gpus.keys() - {used}
    try:
        with fleet.steady_stream(desk) as requests:
            gpus[used].lab.kill()
            died = time.time()
            fleet.await_serving(desk, other)
            play = fleet.rollout(check=False)
        later = [request for request in requests if request["began"] > died]
        assert len(later) > 5
        assert [request for request in later if request["failure"]] == []
        assert len([request for request in requests if request["failure"]]) <= 2
        assert (play.rc, play.table) == (4, {"desk": "unchanged", used: "lost", other: "unchanged"})
        assert fleet.rollout(limit="desk").table == {"desk": "unchanged"}
    finally:
        gpus[used].lab.reboot()
        fleet.cut_off(gpus[used])
    fleet.await_serving(desk, "gpu1", "gpu2")


@pytest.mark.thorough
def test_the_controller_fetches_a_model_once_for_both_hosts_and_the_pool_offers_it(desk):
    """The mirror is on the controller's loopback, which no host can reach."""
    mirror, model = Mirror(), models.ensure("embedding.gguf").read_bytes()
    mirror.files["/embedding.gguf"] = model
    variables = {
        "paddock_batches": ["100%"],
        "local_embedding_source": "conda-forge",
        "local_embedding_model": f"{mirror.url}/embedding.gguf",
        "local_embedding_model_sha256": sha256(model),
        "paddock_services": ["local_llm", "local_embedding"],
    }
    with serving(mirror):
        fleet.rollout(variables, limit="inference")
        assert len([path for verb, path, sent in mirror.requests if verb == "GET" and "Range" not in sent]) == 1
        fleet.rollout(limit="all")
        ask = 'curl -fsS -d \'{"input":"a"}\' 127.0.0.1:50082/v1/embeddings'
        vector = json.loads(desk.sh(f"paddock sandbox --grant embedding -- {ask}"))["data"][0]["embedding"]
        assert len(vector) == 384
    fleet.rollout({"paddock_uninstall": ["local_embedding"]}, limit="inference", playbook="playbooks/uninstall.yml")
    fleet.rollout()
    assert fleet.servers(desk, "embedding") == {}
