"""The measurements behind `make bench`. This runs on the demo host, so that SSH is not timed.

Paddock and its bare equivalent take turns, so that any other load falls on both alike.
"""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PADDOCK_PORT, BARE_PORT = 50080, 7980
BARE_SANDBOX = (
    "systemd-run --user --quiet --collect --wait --pipe -- bwrap --unshare-all --unshare-user --ro-bind /usr /usr"
    " --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev true"
)
TOKENS = 32


def medians(rounds: int, measure: Callable[[Any], float], ours: object, bare: object) -> dict[str, float]:
    results: dict[object, list[float]] = {ours: [], bare: []}
    for number in range(rounds):
        for subject in (ours, bare)[:: -1 if number % 2 else 1]:
            results[subject].append(measure(subject))
    return {"paddock": statistics.median(results[ours]), "bare": statistics.median(results[bare]), "rounds": rounds}


def command_ms(command: str) -> float:
    began = time.perf_counter()
    subprocess.run(command.split(), check=True, stdin=subprocess.DEVNULL)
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


@contextlib.contextmanager
def bare_server() -> Iterator[None]:
    """The chat server's own program, arguments and environment, with no sandbox, on a TCP port."""
    state = Path.home() / ".local/state/paddock/services/local-llm-ggml"
    argv = json.loads((state / "runnable.json").read_text())["processes"][0]
    settings = dict(word.split("=", 1) for word in shlex.split((state / "managed.env").read_text()))
    argv[argv.index("--host") + 1] = "127.0.0.1"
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


def main() -> None:
    results = {"exec": medians(40, command_ms, "nanobot-ctl exec -- true", BARE_SANDBOX)}
    with bare_server():
        results["request"] = medians(1000, request_ms, PADDOCK_PORT, BARE_PORT)
        results["tokens"] = medians(40, tokens_a_second, PADDOCK_PORT, BARE_PORT)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
