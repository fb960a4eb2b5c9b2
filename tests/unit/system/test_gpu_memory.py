from plugins.module_utils.system.gpu_memory import card_memory
from tests.support import cards


def test_it_reads_what_each_stand_in_driver_tells(tmp_path, monkeypatch):
    used = {"sys/bus/pci/devices/0000:03:00.0/mem_info_vram_used": "1024", "dev/nvidiactl": ""}
    for name, text in (cards.amd() | cards.intel() | cards.nvidia(8192, None) | used).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text.replace("</total>", "</total><used>5 MiB</used>"))
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "usr/local/bin"))
    assert card_memory(tmp_path) == {"0000:03:00.0": (1024, 24 * 2**30), "0000:01:00.0": (5 * 2**20, 8 * 2**30)}
