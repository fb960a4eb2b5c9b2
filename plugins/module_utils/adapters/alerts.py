"""Pass Prometheus's alerts on, to a webhook and to Signal: when one begins, when it ends, and daily in between."""

import contextlib
import json
import os
import sys
import time
import urllib.request
from collections.abc import Callable, Mapping
from typing import Any

from ..layout import INSIDE_GRANTS
from ..system import local_http
from .signal import rpc

Alert = dict[str, Any]
Sender = Callable[[str, str, list[Alert]], None]

_PAUSE, _REPEAT = 5, 86400


class Channel:
    """One destination of alerts. What could not be delivered stays due, and is tried again."""

    def __init__(self, send: Sender) -> None:
        self.send = send
        self.sent: dict[str, tuple[Alert, float]] = {}

    def update(self, firing: Mapping[str, Alert], now: float) -> None:
        due = {key: alert for key, alert in firing.items() if key not in self.sent or now - self.sent[key][1] > _REPEAT}
        if due:
            self._notify("firing", list(due.values()))
            self.sent |= {key: (alert, now) for key, alert in due.items()}
        if ended := [key for key in self.sent if key not in firing]:
            self._notify("resolved", [self.sent[key][0] for key in ended])
            self.sent = {key: sent for key, sent in self.sent.items() if key in firing}

    def _notify(self, status: str, alerts: list[Alert]) -> None:
        lines = (alert["annotations"].get("summary") or alert["labels"]["alertname"] for alert in alerts)
        self.send(status, "\n".join(f"{'Resolved' if status == 'resolved' else 'Alert'}: {s}" for s in lines), alerts)


def main(arguments: list[str]) -> int:
    """Poll Prometheus and deliver its alerts for ever. The arguments are its port and, for Signal, the recipients."""
    senders = [_webhook(url)] if (url := os.environ.get("WEBHOOK_URL")) else []
    channels = [Channel(send) for send in senders + ([_signal(arguments[1].split(","))] if arguments[1:] else [])]
    complaints: dict[Channel, str] = {}
    while True:
        time.sleep(_PAUSE)
        with contextlib.suppress(*local_http.FAILURES):  # Prometheus is starting or stopping.
            firing = _firing(int(arguments[0]))
            for channel in channels:
                try:
                    channel.update(firing, time.monotonic())
                    complaints.pop(channel, None)
                except (*local_http.FAILURES, ValueError, rpc.RpcError) as error:
                    # The webhook's address is a secret, and a ValueError would quote it.
                    cause = "WEBHOOK_URL is no URL" if isinstance(error, ValueError) else str(error)
                    if complaints.get(channel) != cause:
                        sys.stderr.write(f"An alert could not be delivered: {cause}\n")
                    complaints[channel] = cause


def _firing(port: int) -> dict[str, Alert]:
    with local_http.request(port, "/api/v1/alerts", None, {}, 30) as reply:
        if reply.status != 200:
            raise ConnectionError(f"HTTP {reply.status}")
        alerts = json.load(reply)["data"]["alerts"]
    return {json.dumps(alert["labels"], sort_keys=True): alert for alert in alerts if alert["state"] == "firing"}


def _webhook(url: str) -> Sender:
    def send(status: str, text: str, alerts: list[Alert]) -> None:
        listed = [{"status": status, "labels": a["labels"], "annotations": a["annotations"]} for a in alerts]
        body = json.dumps({"status": status, "text": text, "alerts": listed}).encode()
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        urllib.request.build_opener().open(request, timeout=30).close()

    return send


def _signal(recipients: list[str]) -> Sender:
    def send(_status: str, text: str, _alerts: list[Alert]) -> None:
        with contextlib.closing(rpc.Client(f"{INSIDE_GRANTS}/signal/socket")) as client:
            client.connect()
            client.call("send", {"recipient": recipients, "message": text, "notifySelf": True}, 60)

    return send
