"""The Signal filter, between the daemon and the assistants. It runs in the daemon's sandbox, with a socket each."""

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

_MAX_CONNECTIONS = 4


class Filter:
    def __init__(self, daemon: str, holders: dict[str, Json]) -> None:
        self.daemon = Client(daemon, self._received)
        self.policies = {name: Policy(t["account"], t["senders"], self._call) for name, t in holders.items()}
        self.mailboxes = {name: Mailbox() for name in holders}
        self.sent: collections.deque[object] = collections.deque(maxlen=1024)

    def start(self, folder: str) -> None:
        """Open each assistant's socket, and subscribe. With none, it leaves the messages to the owner's client."""
        os.makedirs(folder, exist_ok=True)
        for name in self.policies:
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(f"{folder}/{name}.sock")
            listener.listen(socket.SOMAXCONN)
            threading.Thread(target=self._serve, args=(name, listener), daemon=True).start()
        if self.policies:
            subscribe = functools.partial(self.daemon.call, "subscribeReceive")
            threading.Thread(target=self.daemon.stay_connected, args=(subscribe,), daemon=True).start()

    def _serve(self, name: str, listener: socket.socket) -> None:
        """Accept one assistant's connections, a few at a time, so that it cannot pile them up."""
        free = threading.Semaphore(_MAX_CONNECTIONS)

        def serve_one(connection: socket.socket) -> None:
            try:
                with connection:
                    serving.serve_client(connection, self.mailboxes[name], self.policies[name].handle)
            finally:
                free.release()

        while free.acquire():
            threading.Thread(target=serve_one, args=(listener.accept()[0],), daemon=True).start()

    def _call(self, method: str, params: Json) -> object:
        result = self.daemon.call(method, params)
        if method == "send" and isinstance(result, dict):
            self.sent.append(result.get("timestamp"))
        return result

    def _received(self, params: Json) -> None:
        """Sort a message into the mailboxes. Only the subscription's copy counts: some modes send another unasked."""
        event = params.get("result") or {}
        copy = ((event.get("envelope") or {}).get("syncMessage") or {}).get("sentMessage") or {}
        if copy and copy.get("timestamp") in self.sent:
            return
        for name, policy in self.policies.items():
            if message := policy.hear(event):
                self.mailboxes[name].put(message)


def main(arguments: list[str]) -> int:
    """Run the filter until a signal comes. The holders come in a variable, which keeps phone numbers out of `ps`."""
    daemon, folder = arguments
    Filter(daemon, json.loads(os.environ["PADDOCK_SIGNAL_HOLDERS"])).start(folder)
    signal.pause()
    return 0
