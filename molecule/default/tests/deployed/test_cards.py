"""Device access, on stand-in cards: sysfs files, nvidia-smi, and device nodes that are really /dev/null."""

import contextlib
import json
import re
import shlex

import pytest
from lab.common import ROOT
from lab.hosts import MODELS

from tests.support import cards
from tests.support.background import eventually
from tests.support.cards import fitted
from tests.support.machine import ON_DEBIAN_13, Machine

AMD = ("dri/renderD128", "dri/renderD129", "kfd")
NVIDIA = ("nvidia0", "nvidia1", "nvidiactl", "nvidia-uvm")
TWO_AMD = cards.amd() | cards.amd("0000:0a:00.0", 129)
VENDORS = {
    "amd": (TWO_AMD, AMD, 1, ["dri/renderD129", "kfd"]),
    "intel": (cards.intel("0000:00:02.0") | cards.intel(node=129), AMD[:2], "04:00.0", ["dri/renderD129"]),
    "nvidia": (cards.nvidia(8192, 8192), NVIDIA, "0000:02:00.0", ["nvidia0", "nvidia-uvm", "nvidiactl"]),
}


def nodes_seen(machine, service=""):
    """A folder lists a node that is mounted into it as a plain file, so -type c would miss it."""
    listing = machine.sh(f"{service and f'{service}-ctl exec --'} find /dev ! -type d -printf '%P\\n'").split()
    assert "null" in listing
    return {node for node in listing if re.search("dri|kfd|nvidia", node)}


@pytest.fixture(scope="module")
def stand_in(machine):
    machine.write("/opt/llama-server", (ROOT / "tests/support/stand_in_server.py").read_bytes(), "root")
    machine.as_root("chmod 755 /opt/llama-server")
    yield "/opt/llama-server"
    machine.role("local_rerank")


@pytest.mark.parametrize(
    "vendor", [pytest.param(name, marks=() if name == "nvidia" else pytest.mark.thorough) for name in VENDORS]
)
def test_a_service_gets_the_nodes_of_its_own_card_and_no_others(machine, stand_in, vendor):
    files, nodes, card, own = VENDORS[vendor]
    with fitted(machine, files, nodes):
        variables = {"binary": stand_in, "env": {"OPEN": f"/dev/{own[0]}"}}
        machine.play_role("local_rerank", device=card, **variables)
        assert nodes_seen(machine) == set(nodes)
        assert nodes_seen(machine, "local-rerank") == set(own)
        assert machine.sh("local-rerank-ctl exec -- ls /sys/bus/pci/devices") == machine.sh("ls /sys/bus/pci/devices")
        assert nodes_seen(machine, "nanobot") == set()
        score = machine.sh("paddock audit local-rerank >/dev/null; systemd-analyze --user security local-rerank")
        assert float(score.rpartition("local-rerank.service: ")[2].split()[0]) <= 4.0
        assert "local-rerank is paused" in machine.sh("paddock pause")
        assert machine.run("pgrep -f 'supplied.*llama-serve[r]'").rc == 1
        machine.sh("paddock resume; paddock doctor")
    assert "has lost its card" in machine.run("paddock doctor").stdout
    if vendor == "nvidia":
        assert machine.root.service("paddock-nvidia").is_enabled
    machine.role("local_rerank")


def test_a_server_that_is_to_use_a_card_and_does_not_fails_the_deployment(machine, stand_in):
    with fitted(machine, TWO_AMD, AMD):
        message = machine.role("local_rerank", device="gpu", check=False).message
        assert "The vulkan build for 0000:03:00.0 does not see the card" in message
        listed = {"LIST": "/dev/dri/renderD128"}
        message = machine.role("local_rerank", device="gpu", binary=stand_in, env=listed, check=False).message
        assert "has not opened /dev/dri/renderD128 and so runs on the CPU" in message
        facts = [{"paddock.stack.hardware_facts": None}, {"debug": {"msg": "{{ paddock_hardware['cards'] }}"}}]
        assert "0000:0a:00.0" in machine.play(None, "--check", playbook={"tasks": facts}).output
    assert json.loads(machine.sh("paddock status --json"))["healthy"]


@contextlib.contextmanager
def software_card(machine, files, nodes):
    """Yield the settings with which Mesa's software device does the work of a stand-in card.

    That driver opens no node, so the server's log is pointed at the card's, which is really /dev/null. It takes
    minutes to compile the shaders for batches, and is slow, so it gets two layers and one token at a time.
    """
    variables = {"GGML_VK_VISIBLE_DEVICES": 0, "LLAMA_LOG_FILE": f"/dev/{nodes[0]}", "LLAMA_ARG_TOP_K": 1}
    variables |= {
        "LLAMA_ARG_UBATCH": 1,
        "LLAMA_ARG_FLASH_ATTN": "off",
        "GALLIVM_PERF": "nopt",
        "LLAMA_LOG_VERBOSITY": 4,
    }
    try:
        with fitted(machine, files, nodes):
            yield {"env": variables, "gpu_layers": 2, "start_timeout": 900}
    finally:
        machine.role("local_llm")
        machine.sh("rm -rf /data/public/machine-learning/url/*/chat.gguf")


def assert_answers_through_vulkan(machine):
    start = machine.show("local-llm-ggml", "InvocationID")
    log = machine.as_root(f"journalctl -o cat _SYSTEMD_INVOCATION_ID={start}")
    assert "offloaded 2/31 layers to GPU" in log
    assert re.search(r"Vulkan0 model buffer size = +[1-9]", log)
    question = {"messages": [{"role": "user", "content": "What is the capital of France?"}], "max_tokens": 8}
    reply = machine.sh(f"curl -sS 127.0.0.1:50080/v1/chat/completions -d {shlex.quote(json.dumps(question))}")
    assert "Paris" in json.loads(reply)["choices"][0]["message"]["content"]


@ON_DEBIAN_13
@pytest.mark.thorough
def test_a_real_server_answers_through_vulkan_but_never_takes_the_software_device_unasked(machine):
    with software_card(machine, cards.amd(), AMD[:1]) as settings:
        output = " ".join(machine.play_role("local_llm", gpu_layers=2).output.split())
        assert "local-llm-ggml runs on the CPU. The vulkan build for 0000:03:00.0 does not see the card" in output
        machine.role("local_llm", **settings)
        assert "with vulkan. The vulkan build for 0000:03:00.0 sees llvmpipe" in machine.run("paddock doctor").stdout
        assert_answers_through_vulkan(machine)


@ON_DEBIAN_13
@pytest.mark.thorough
def test_a_real_server_without_cuda_falls_to_vulkan_before_its_model_is_downloaded(machine):
    real = machine.sh("local-llm-ggml-ctl exec -- sh -c 'command -v llama-server'")
    digest = machine.sh(f"sha256sum {MODELS}/chat.gguf").split()[0]
    nodes = ("nvidia0", "nvidiactl", "nvidia-uvm")
    with machine.foreign_server(7100), software_card(machine, cards.nvidia(8192), nodes) as settings:
        settings |= {"binary": real, "model": "http://127.0.0.1:7100/chat.gguf", "model_sha256": digest}
        since = machine.as_root("date +@%s.%6N")
        output = " ".join(machine.play_role("local_llm", **settings).output.split())
        assert "with vulkan. The cuda build for 0000:01:00.0 does not see the card" in output
        log = machine.as_root(f"journalctl --sync; journalctl -o cat --since {since}")
        events = " ".join(re.findall(r"GET(?= /chat.gguf)|command(?= in the sandbox of local-llm)", log))
        # A plan reads the header, and drops the connection. The download comes only after both back ends were asked.
        assert re.fullmatch(r"(GET )+command command GET( command)*", events)
        assert_answers_through_vulkan(machine)
        assert not machine.role("local_llm", **settings).changed


@ON_DEBIAN_13
def test_a_role_whose_program_lists_no_devices_asks_its_library(machine):
    """llama-server stands in for a whisper-server with Vulkan, which no registry has. The library is the same."""
    real = machine.sh("local-llm-ggml-ctl exec -- sh -c 'command -v llama-server'")
    with fitted(machine, cards.amd(), AMD[:1]):
        message = machine.role("local_speech_to_text", device="gpu", binary=real, check=False).message
    assert message.startswith("The vulkan build for 0000:03:00.0 does not see the card")


@pytest.mark.thorough
def test_a_new_group_reaches_a_lingering_manager_but_never_under_an_open_login(machine, stand_in):
    def deploy(**more):
        own = {"local_rerank_binary": stand_in, "local_rerank_port": 7086, "local_rerank_device": "gpu"}
        own["paddock_models_port"] = 0
        play = {"roles": ["paddock.stack.local_rerank"]}
        return machine.play(own | {"ansible_user": "root", "paddock_user": "gus"} | more, playbook=play, check=False)

    def state():
        return machine.as_root("loginctl show-user gus --value -p State")

    try:
        assert deploy(local_rerank_device="cpu").rc == 0
        with fitted(machine, TWO_AMD, AMD, group="video"):
            opened = {"local_rerank_env": {"OPEN": "/dev/dri/renderD128"}}
            with Machine(machine.name, "gus").terminal("cat") as login:
                eventually(lambda: state() != "lingering")
                assert "Reboot the host" in deploy(**opened).message
                assert login.isalive()
            eventually(lambda: state() == "lingering")
            play = deploy(**opened)
            assert play.rc == 0, play.output
            assert deploy(**opened).changed == 0
    finally:
        Machine(machine.name, "gus").remove_account()
