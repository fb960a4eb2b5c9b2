"""Race the chat server, with `_source: build`, against conda-forge's Ollama with its defaults."""

import json
import os
import shlex
import tempfile
from pathlib import Path

from lab import convert, models
from lab.common import STATE, locked, run, say
from lab.hosts import MODELS

from plugins.module_utils.install import download
from plugins.module_utils.install.web import Web
from plugins.module_utils.model.description import Supply
from tests.bench import plays
from tests.support.background import eventually

OLLAMA = "0.24.0"
LARGE = models.Source(
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "31b70e2e869a7173562077fd711b654946d38674",
    "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
    ("tokenizer.json", "tokenizer_config.json"),
)
# Each model's file, and for each work its size and its rounds. The size is in words read, or the most tokens written.
HEATS = {
    "135M": ("chat.gguf", {"reading": (900, 7), "writing": (128, 9), "three_clients": (96, 5)}),
    "1.7B": ("large.gguf", {"reading": (400, 3), "writing": (64, 5), "editing": (450, 3), "three_clients": (48, 3)}),
}
# Ollama's default context on a CPU, and a slot for each client. All else is as Paddock ships it.
VARIABLES = {
    "ansible_user": "root",
    "paddock_user": "ai",
    "paddock_services": ["local_llm"],
    "local_llm_source": "build",
    "local_llm_context": 4096,
    "local_llm_slots": 3,
}


def large_model():
    target = STATE / "models/large.gguf"
    with locked(target.name), tempfile.TemporaryDirectory(dir=STATE) as scratch:
        if not target.exists():
            say(f"Downloading {LARGE.repository} and converting it")
            folder, web = Path(scratch), Web(os.environ)
            url = f"https://huggingface.co/{LARGE.repository}/resolve/{LARGE.revision}"
            expected = download.Expected(LARGE.weights_sha256, "Try again.")
            download.fetch(web, f"{url}/model.safetensors", folder / "model.safetensors", expected)
            for name in ("config.json", *LARGE.files):
                (folder / name).write_text(web.text(f"{url}/{name}"))
            convert.write_llama(folder, folder / target.name)
            (folder / target.name).chmod(0o644)
            (folder / target.name).rename(target)
    return target


def start_ollama(machine):
    """Install it with Paddock's own installer, and run it with no sandbox."""
    prefix, share = f"{machine.home}/ollama", ".local/share/paddock"
    if machine.run("test -x ollama/bin/ollama").rc:
        request = {"channel": Supply.conda_channel, "specs": [f"ollama =={OLLAMA} cpu*"], "prefix": prefix}
        request |= {"relay": "", "cache": f"{prefix}-cache", "recorded": {}}
        installer = f"{share}/tools/bin/python -I {share}/code/current/run.py install.conda"
        machine.sh(f"echo {shlex.quote(json.dumps(request))} | {installer}")
    machine.run("systemctl --user stop ollama")
    machine.sh(f"systemd-run --user --quiet --collect --unit=ollama {prefix}/bin/ollama serve")
    eventually(lambda: machine.status("127.0.0.1:11434") == 200)


def measure(folder, machine):
    """Return each model's results. What the host has from an earlier race, such as the build, is used again."""
    if machine.root.run(f"test -e {MODELS}/large.gguf").rc:
        run("docker", "cp", large_model(), f"{machine.lab.container}:{MODELS}/")
    timers, found = Path(__file__).with_name("race_timers.py").read_text(), {}
    for size, (file, works) in HEATS.items():
        say(f"Deploying SmolLM2-{size}. A host's first deployment compiles llama.cpp.")
        variables = VARIABLES | {"local_llm_model": f"{MODELS}/{file}"}
        plays.Inventory(folder, machine, variables, {machine.name: {}}).play("site.yml", changes=None)
        start_ollama(machine)
        name = file.removesuffix(".gguf")
        machine.sh(f"echo FROM {MODELS}/{file} > Modelfile; ollama/bin/ollama create {name}")
        say(f"Racing with SmolLM2-{size}")
        found[size] = json.loads(machine.sh(shlex.join(["python3", "-c", timers, name, json.dumps(works)])))
    machine.sh("systemctl --user stop ollama")
    return found
