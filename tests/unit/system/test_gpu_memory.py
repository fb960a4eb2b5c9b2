from plugins.module_utils.system.gpu_memory import card_memory, held_by
from tests.support import cards


def test_it_reads_what_each_stand_in_driver_tells(tmp_path, monkeypatch):
    used = {"sys/bus/pci/devices/0000:03:00.0/mem_info_vram_used": "1024", "dev/nvidiactl": ""}
    for name, text in (cards.amd() | cards.intel() | cards.nvidia(8192, None) | used).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text.replace("</total>", "</total><used>5 MiB</used>"))
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "usr/local/bin"))
    assert card_memory(tmp_path) == {"0000:03:00.0": (1024, 24 * 2**30), "0000:01:00.0": (5 * 2**20, 8 * 2**30)}


def test_a_process_holds_what_the_driver_says_once_for_each_client(tmp_path, monkeypatch):
    client = "pos:\t0\ndrm-driver:\tamdgpu\ndrm-client-id:\t{}\ndrm-pdev:\t0000:03:00.0\ndrm-memory-vram:\t{} KiB\n"
    files = cards.nvidia(8192, held={7: 300, 9: 5000}) | {"dev/nvidiactl": "", "proc/7/fdinfo/0": "pos:\t0\n"}
    files |= {f"proc/{pid}/fdinfo/{n}": client.format(pid, pid * 1024) for pid in (7, 8, 9) for n in (3, 4)}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "usr/local/bin"))
    assert held_by(["7", "8"], tmp_path) == {"0000:03:00.0": 15 * 2**20, "0000:01:00.0": 300 * 2**20}
