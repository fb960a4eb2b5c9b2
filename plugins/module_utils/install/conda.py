"""Fill a prefix from a conda channel. It runs under the interpreter that has py-rattler."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from ..errors import PaddockError
from .web import relayed


def main(_arguments: list[str]) -> int:
    """Read a request from standard input, and print the digest of each package installed."""
    try:
        json.dump(asyncio.run(_install(json.load(sys.stdin))), sys.stdout)
        sys.stdout.flush()
    except Exception as error:  # noqa: BLE001 - rattler's errors share no base class
        sys.stderr.write(f"{error}\n")
        os._exit(1)
    os._exit(0)  # rattler's threads can outlive the interpreter's orderly shutdown, and crash it.


async def _install(request: dict[str, Any]) -> dict[str, str]:
    import rattler

    cache = Path(request["cache"])
    channel, relay = request["channel"], request["relay"]
    # A sharded index would name addresses of its own.
    source = rattler.SourceConfig(sharded_enabled=False) if relay else None
    records = await rattler.solve(
        [relayed(rattler.Channel(channel).base_url, relay) if relay else channel],
        request["specs"],
        gateway=rattler.Gateway(cache_dir=cache / "index", default_config=source),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    digests = {}
    for record in records:
        key = f"conda:{record.subdir}/{record.file_name}"
        if not record.sha256:
            raise PaddockError(f"The channel gives no checksum for {record.file_name}.")
        digests[key] = record.sha256.hex()
        if request["recorded"].get(key, digests[key]) != digests[key]:
            raise PaddockError(f"The checksum of {record.file_name} differs from the one recorded at first install.")
    await rattler.install(
        records,
        request["prefix"],
        cache_dir=cache / "packages",
        execute_link_scripts=False,
        show_progress=False,
        alternative_target_prefix=request.get("seen_at"),
    )
    return digests
