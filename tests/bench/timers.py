"""The measurements that are taken on the host, so that SSH is not timed.

Paddock and its bare equivalent take turns, so that any other load falls on both alike.
"""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PADDOCK_PORT, ONE_PORT, BARE_PORT = 50080, 11400, 7980
BARE_SANDBOX = (
    "systemd-run --user --quiet --collect --wait --pipe -- bwrap --unshare-all --unshare-user --ro-bind /usr /usr"
    " --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev true"
)
CHAT = "/v1/chat/completions"
TOKENS, TURN_TOKENS, PROMPT_TOKENS = 32, 1200, 4000
IDLE_SECONDS = 120
OWN = {
    "bwrap": r"\S*/bwrap ",
    "process 1 of each sandbox": r".*run\.py sandbox\.init ",
    "adapters and jobs": r"\S*python.*run\.py ",
    "relays": r"\S*/systemd-socket-proxyd ",
    "HAProxy and Squid": r"\S*/(haproxy|squid) ",
}


def medians(rounds: int, measure: Callable[[Any], float], ours: object, bare: object) -> dict[str, float]:
    results: dict[object, list[float]] = {ours: [], bare: []}
    for number in range(rounds):
        for subject in (ours, bare)[:: -1 if number % 2 else 1]:
            results[subject].append(measure(subject))
    return {"paddock": statistics.median(results[ours]), "bare": statistics.median(results[bare]), "rounds": rounds}


def command_ms(command: str) -> float:
    began = time.perf_counter()
    subprocess.run(command.split(), check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - began)


def request_ms(port: int, path: str = "/v1/models", body: str | None = None) -> float:
    """On a new connection, which is the costlier case for a proxy."""
    began = time.perf_counter()
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST" if body else "GET", path, body)
        reply = connection.getresponse()
        if not reply.read() or reply.status != 200:
            raise ConnectionError(f"{path} answered {reply.status}")
    return 1000 * (time.perf_counter() - began)


def tokens_a_second(port: int) -> float:
    request = {"prompt": "One, two,", "max_tokens": TOKENS, "ignore_eos": True, "temperature": 0, "stream": True}
    return 1000 * TOKENS / request_ms(port, "/v1/completions", json.dumps(request))


def routed_ms(port: int) -> float:
    """The quickest request that has a body to read and a model to choose."""
    request = {"model": "local-chat", "messages": [{"role": "user", "content": "Hello"}]}
    return request_ms(port, "/v1/messages/count_tokens", json.dumps(request))


def turn_ms(way: str) -> float:
    """A turn with a cached prompt, less the time for which the server says that it computed. `way` is for curl."""
    messages = [{"role": "user", "content": "one two " * (TURN_TOKENS // 2)}]
    curl = ["curl", "-fsS", "-w\n%{time_total}", "-d", json.dumps({"messages": messages, "max_tokens": 1})]
    reply, seconds = subprocess.check_output([*curl, *way.split()]).splitlines()
    timings = json.loads(reply)["timings"]
    return 1000 * float(seconds) - timings["prompt_ms"] - timings["predicted_ms"]


def as_assistant(name: str) -> str:
    return f"--unix-socket /run/user/{os.getuid()}/paddock/grants/{name}/chat/socket http://localhost{CHAT}"


def first_token_seconds() -> dict[str, float]:
    """Three assistants take turns on the one slot. Return the quickest first turn, and the slowest later ones."""
    opening = os.urandom(4).hex()

    def turns(question: str) -> Iterator[float]:
        for name in ("hermes", "nanobot", "librefang"):
            system = {"role": "system", "content": f"{opening} {name}" + " one two" * (PROMPT_TOKENS // 2)}
            body = json.dumps({"messages": [system, {"role": "user", "content": question}], "max_tokens": 1})
            curl = ["curl", "-fsS", "-o/dev/null", "-w%{time_total}", "-d", body]
            yield float(subprocess.check_output([*curl, *as_assistant(name).split()]))

    found = {"cold": min(turns("First?")), "turns": max(*turns("Second?"), *turns("Third?"))}
    subprocess.run(["local-llm-ggml-ctl", "restart"], check=True, stdout=subprocess.DEVNULL)
    return found | {"restart": max(turns("Fourth?"))}


@contextlib.contextmanager
def bare_server() -> Iterator[None]:
    """The chat server's own program, arguments and environment, with no sandbox, on a TCP port."""
    state = Path.home() / ".local/state/paddock/services/local-llm-ggml"
    argv = json.loads((state / "runnable.json").read_text())["processes"][0]
    settings = dict(word.split("=", 1) for word in shlex.split((state / "managed.env").read_text()))
    argv[argv.index("--host") + 1], argv[argv.index("--slot-save-path") + 1] = "127.0.0.1", "/tmp"
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*argv, "--port", str(BARE_PORT)], env=os.environ | settings, stderr=quiet) as server:
        try:
            while server.poll() is None and not _answers():
                time.sleep(0.2)
            yield
        finally:
            server.terminate()


def _answers() -> bool:
    try:
        return request_ms(BARE_PORT, "/health") > 0
    except OSError:
        return False


def own_megabytes() -> dict[str, float]:
    """The proportional set size of every process that is not a service's own program, by kind."""
    found = dict.fromkeys(OWN, 0.0)
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            line = (process / "cmdline").read_text(errors="replace").replace("\0", " ")
            if kind := next((kind for kind, pattern in OWN.items() if re.match(pattern, line)), None):
                sizes = (process / "smaps_rollup").read_text()
                found[kind] += int(sizes.partition("\nPss:")[2].split()[0]) * 1024 / 1e6
    return found


def idle_megabytes() -> dict[str, Any]:
    """Some processes come and go with the watchdog's rounds, so one look would not do."""
    looks = []
    for _ in range(IDLE_SECONDS):
        looks.append(own_megabytes())
        time.sleep(1)
    totals = [sum(look.values()) for look in looks]
    return {"mean": {kind: statistics.mean(look[kind] for look in looks) for kind in OWN}, "peak": max(totals)}


def main() -> None:
    if sys.argv[1:] == ["memory"]:
        print(json.dumps(idle_megabytes()))
        return
    units = [row["unit"] for row in json.loads(subprocess.check_output(["paddock", "status", "--json"]))["services"]]
    results = {
        "exec": medians(40, command_ms, "nanobot-ctl exec -- true", BARE_SANDBOX),
        "status": medians(40, command_ms, "paddock status", f"systemctl --user show {' '.join(units)}"),
    }
    with bare_server():
        results["request"] = medians(1000, request_ms, PADDOCK_PORT, BARE_PORT)
        results["routed"] = medians(1000, routed_ms, ONE_PORT, BARE_PORT)
        results["turn"] = medians(100, turn_ms, as_assistant("nanobot"), f"127.0.0.1:{BARE_PORT}{CHAT}")
        results["tokens"] = medians(40, tokens_a_second, PADDOCK_PORT, BARE_PORT)
    print(json.dumps(results | {"prompts": first_token_seconds()}))


if __name__ == "__main__":
    main()
