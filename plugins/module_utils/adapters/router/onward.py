"""The router's requests to a model, which all go back through the switchboard."""

from __future__ import annotations

import http.client
import json
import socket
from collections.abc import Mapping
from typing import Any

from ...model.routing_table import ADD_KEY, TARGET, Model
from ...system import local_http

# The switchboard's own limit for a server that sends nothing.
_PATIENCE = 3600


class Onward:
    def __init__(self, address: str) -> None:
        self.address = address

    def send(
        self, model: Model, path: str, body: bytes | None, headers: Mapping[str, str], caller: socket.socket | None
    ) -> http.client.HTTPResponse:
        """Return the reply, unread. Waiting for any of it ends as soon as `caller` hangs up."""
        headers = {**headers, TARGET: model.target, "Content-Type": "application/json", "Connection": "close"}
        return local_http.request(self.address, path, body, headers, _PATIENCE, watched=caller)

    def ask(self, model: Model, path: str, request: Mapping[str, Any] | None = None) -> Any:
        """Make a request of the router's own. Anything but success is an HTTPException."""
        body = None if request is None else json.dumps(request).encode()
        with self.send(model, path, body, {ADD_KEY: "1"}, None) as reply:
            if reply.status != 200:
                raise http.client.HTTPException(f"{path.partition('?')[0]} answered {reply.status}")
            return json.load(reply)
