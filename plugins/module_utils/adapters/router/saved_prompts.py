"""Keep an assistant's long prompts on disk, for when llama-server has restarted or slept.

While it runs, the server keeps them in main memory by itself, so requests are never tied to a slot: in some builds
that bypasses its cache. The server writes and reads the files. Only the router can ask it to, and only this module
names them.
"""

import binascii
import json
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ... import files
from ...model import schema
from ...model.routing_table import Model
from ...model.usage import Usage
from .onward import Onward

# Written at each start of the server, with what tells its model apart from others.
STARTED = "started"
LEAST_BYTES, LEAST_TOKENS = 2048, 1024
KEPT = 3
_OPENING = 256
# A save is hundreds of megabytes, so a prompt that only grows is saved no more often than this.
_SAVE_EVERY = 600
# After this long, other callers may have pushed it out of the server's memory.
_WARM_SECONDS = 3600
_LEAST_FREE_BYTES = 5 * 2**30


@dataclass
class _Record:
    tokens: int
    saved: float
    used: float


class SavedPrompt:
    """The file for one of a holder's prompts, which are told apart by how they begin."""

    def __init__(self, onward: Onward, folder: Path, holder: str, model: Model, request: dict[str, Any]) -> None:
        self.onward, self.model, self.holder = onward, model, holder
        self.folder = folder / model.saved_by
        texts = [request.get(key) for key in ("system", "instructions", "messages", "input", "prompt")]
        first = next((text[0] if isinstance(text, list) else text for text in texts if text), "")
        kind = binascii.crc32((files.read_text(self.folder / STARTED) + json.dumps(first)[:_OPENING]).encode())
        self.file = self.folder / f"{holder}.{kind:08x}.bin"
        self.record = schema.read(_Record, self.file.with_suffix(".json")) if self.file.exists() else None
        # The server shows each slot's last seed, and nothing else tells which slot a request had.
        if request.get("seed") in (None, -1):
            request["seed"] = int.from_bytes(os.urandom(4)) >> 1
        self.seed = request["seed"]

    def restore(self) -> None:
        """Load the file into a slot, unless the server still has the prompt."""
        if not self.record:
            return
        warm = min(self.model.idle_seconds or _WARM_SECONDS, _WARM_SECONDS)
        if self.record.used > max((self.folder / STARTED).stat().st_mtime, time.time() - warm):
            return
        # This wakes the server, and has it pick a slot and put that one's prompt by.
        slot = self.onward.ask(self.model, "/completion", {"prompt": [0], "n_predict": 1})["id_slot"]
        record, self.record = self.record, None  # One that cannot be loaded is saved anew.
        self.onward.ask(self.model, f"/slots/{slot:d}?action=restore", {"filename": self.file.name})
        self.record = record

    def keep(self, used: Usage) -> None:
        """Save the slot if enough of it is new, and note that the server has the prompt."""
        now, record = time.time(), self.record
        missed = 2 * used.cached < used.input
        grown = record and used.tokens - record.tokens >= LEAST_TOKENS and now - record.saved > _SAVE_EVERY
        if used.input >= LEAST_TOKENS and (not record or missed or grown) and self._save():
            record = _Record(used.tokens, now, now)
        if record:
            record.used = time.time()
            files.write(self.file.with_suffix(".json"), files.as_json(vars(record)), durable=False)
            self._prune()

    def _save(self) -> bool:
        own = self._own_slots()
        if len(own) != 1 or shutil.disk_usage(self.folder).free < _LEAST_FREE_BYTES:
            return False
        unfinished = self.folder / f"{self.holder}.slot-{own[0][0]:d}.new"
        try:
            self.onward.ask(self.model, f"/slots/{own[0][0]:d}?action=save", {"filename": unfinished.name})
            if self._own_slots() != own:  # A caller on the host came between, and this may be its prompt.
                return False
            # On disk before it has its name: the server would not notice a hole in it.
            with unfinished.open("rb") as file:
                os.fsync(file)
            unfinished.replace(self.file)
        finally:
            unfinished.unlink(missing_ok=True)
        return True

    def _own_slots(self) -> list[tuple[int, int]]:
        slots = self.onward.ask(self.model, "/slots")
        return [(slot["id"], slot["id_task"]) for slot in slots if slot.get("params", {}).get("seed") == self.seed]

    def _prune(self) -> None:
        records = sorted(self.folder.glob(f"{self.holder}.*.json"), key=os.path.getmtime)
        for record in records[:-KEPT]:
            record.with_suffix(".bin").unlink(missing_ok=True)
            record.unlink(missing_ok=True)
