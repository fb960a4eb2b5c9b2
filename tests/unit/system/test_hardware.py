"""Detection, on stand-ins for sysfs and nvidia-smi."""

from tests.support import cards
from tests.support.cards import GIB


def summary(hardware):
    return [(card.address, card.vendor, card.memory / GIB, card.shared / GIB) for card in hardware.cards]


def test_a_machine_without_cards(hardware_of):
    found = hardware_of({}, gib=16)
    assert (found.memory, found.cards, found.remarks) == (16 * GIB, [], [])


def test_amd_cards_and_unified_memory(hardware_of):
    found = hardware_of(cards.amd() | cards.amd_apu(node=129) | {"dev/kfd": "", "opt/rocm/.info/version": "10.0.1\n"})
    assert summary(found) == [("0000:03:00.0", "amd", 24, 0), ("0000:c5:00.0", "amd", 0.5, 96)]
    assert found.cards[1].nodes == {"rocm": ["/dev/dri/renderD129", "/dev/kfd"], "vulkan": ["/dev/dri/renderD129"]}
    assert found.runtimes["rocm"] == "10.0.1"
    assert list(hardware_of(cards.amd()).cards[0].nodes) == ["vulkan"]


def test_nvidia_cards_have_their_own_nodes(hardware_of):
    found = hardware_of(cards.nvidia(24576, 8192))
    assert summary(found) == [("0000:01:00.0", "nvidia", 24, 0), ("0000:02:00.0", "nvidia", 8, 0)]
    assert found.cards[0].nodes["cuda"] == ["/dev/nvidia1", "/dev/nvidiactl", "/dev/nvidia-uvm"]
    assert (found.runtimes["cuda"], found.remarks) == ("13.0", [])
    assert summary(hardware_of(cards.nvidia(None), gib=128)) == [("0000:01:00.0", "nvidia", 0, 128)]


def test_a_card_without_its_driver_is_named_and_left_out(hardware_of):
    broken = {"usr/local/bin/nvidia-smi": "#!/bin/sh\necho Driver/library version mismatch; exit 18"}
    found = hardware_of(cards.nvidia(8192) | broken | cards.amd(node=None))
    assert found.cards == []
    assert [("01:00.0" in remark, "no working driver" in remark) for remark in found.remarks] == [(1, 1), (0, 1)]


def test_intel_memory_is_guessed_low_unless_the_user_tells(hardware_of):
    machine = cards.intel("0000:00:02.0") | cards.intel(node=129)
    guessed, told = hardware_of(machine), hardware_of(machine, told={"0000:04:00.0": 12288})
    assert summary(guessed) == [("0000:00:02.0", "intel", 0, 16), ("0000:04:00.0", "intel", 8, 0)]
    assert "paddock_gpu_memory_mb" in guessed.remarks[0]
    assert (told.cards[1].memory, told.remarks) == (12 * GIB, [])
