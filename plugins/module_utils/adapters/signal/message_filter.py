"""Stands between the daemon and the assistants, in the daemon's sandbox. Each assistant has a socket of its own."""

from __future__ import annotations

import collections
import functools
import json
import os
import signal
import socket
import threading

from . import serving
from .mailbox import Mailbox
from .policy import Policy
from .rpc import Client, Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_CONNECTIONS = 4


class Filter:
    def __init__(self, daemon: str, holders: dict[str, Json]) -> None:
        self.daemon = Client(daemon, self._received)
        self.policies = {name: Policy(t["account"], t["senders"], self._call) for name, t in holders.items()}
        self.mailboxes = {name: Mailbox() for name in holders}
        self.sent: collections.deque[object] = collections.deque(maxlen=1024)

    def start(self, folder: str) -> None:
        """With no assistant it stays away, so that it takes no message that the owner's own client wants."""
        os.makedirs(folder, exist_ok=True)
        for name in self.policies:
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(f"{folder}/{name}.sock")
            listener.listen()
            threading.Thread(target=self._serve, args=(name, listener), daemon=True).start()
        if self.policies:
            subscribe = functools.partial(self.daemon.call, "subscribeReceive")
            threading.Thread(target=self.daemon.stay_connected, args=(subscribe,), daemon=True).start()

    def _serve(self, name: str, listener: socket.socket) -> None:
        """An assistant cannot pile connections up: further ones wait their turn."""
        places = threading.Semaphore(_MAX_CONNECTIONS)

        def converse(connection: socket.socket) -> None:
            try:
                with connection:
                    serving.converse(connection, self.mailboxes[name], self.policies[name].handle)
            finally:
                places.release()

        while places.acquire():
            threading.Thread(target=converse, args=(listener.accept()[0],), daemon=True).start()

    def _call(self, method: str, params: Json) -> Any:
        result = self.daemon.call(method, params)
        if method == "send" and isinstance(result, dict):
            self.sent.append(result.get("timestamp"))
        return result

    def _received(self, params: Json) -> None:
        """Only the subscription's copy counts. In some modes the daemon sends each message unasked as well."""
        event = params.get("result") or {}
        copy = ((event.get("envelope") or {}).get("syncMessage") or {}).get("sentMessage") or {}
        if copy and copy.get("timestamp") in self.sent:
            return
        for name, policy in self.policies.items():
            if message := policy.hear(event):
                self.mailboxes[name].put(message)


def main(arguments: list[str]) -> int:
    """The holders come in a variable, which keeps phone numbers out of `ps`."""
    daemon, folder = arguments
    Filter(daemon, json.loads(os.environ["PADDOCK_SIGNAL_HOLDERS"])).start(folder)
    signal.pause()
    return 0
