"""What one assistant may hear and do on its account. Whatever is not listed here is refused."""

from __future__ import annotations

import collections
import re
from collections.abc import Callable

from .rpc import INVALID_PARAMS, NO_METHOD, Json, RpcError

# For each method that reaches Signal, the params that are passed on. Several others name files of the daemon's.
_PASSED = {
    "send": "message textStyle editTimestamp quoteTimestamp quoteAuthor quoteMessage voiceNote notifySelf attachment",
    "sendTyping": "stop",
    "sendReaction": "emoji targetAuthor targetTimestamp remove",
    "sendReceipt": "targetTimestamp type",
    "sendPollCreate": "question option noMulti",
}
# Answered here, since the account may be a person's own: its contacts stay private, and its settings as they are.
_ANSWERED: dict[str, object] = {"listContacts": [], "listGroups": [], "updateConfiguration": {}, "updateProfile": {}}
_HEARD = ("timestamp", "message", "expiresInSeconds", "attachments", "quote", "reaction", "pollVote", "textStyles")
# signal-cli takes anything that is not a well-formed data URI for the path of a file.
_DATA_URI = re.compile(
    r"data:[\w+-][\w.+-]*/[\w+-][\w.+-]*(?:;filename=(?:[\w.~-]|%[0-9A-F]{2})+)?;base64,(?P<data>[A-Za-z0-9+/]+={0,2})",
    re.ASCII,
)
_REMEMBERED = 1024


class Policy:
    def __init__(self, account: str, senders: list[str], call: Callable[[str, Json], object]) -> None:
        """Take the account and who may write to it. Its own number among the senders stands for Note to Self."""
        self.account, self.senders, self.call = account, senders, call
        self.attachments: collections.deque[object] = collections.deque(maxlen=_REMEMBERED)

    def hear(self, event: Json) -> Json | None:
        """Return a direct message from a listed sender, in one plain form. Anything else is None."""
        envelope = event.get("envelope") or {}
        if event.get("account") != self.account:
            return None
        sender = next((envelope[k] for k in ("sourceNumber", "sourceUuid") if envelope.get(k) in self.senders), None)
        if envelope.get("sourceNumber") == self.account:
            # What the owner sends from their phone arrives as a copy, whoever it is for.
            data = (envelope.get("syncMessage") or {}).get("sentMessage") or {}
            data = data if data.get("destinationNumber") == self.account else {}
        else:
            data = envelope.get("dataMessage") or {}
        if not sender or data.get("groupInfo") or not any(map(data.get, ("message", "attachments", "pollVote"))):
            return None
        self.attachments += [attachment.get("id") for attachment in data.get("attachments") or []]
        return {
            "envelope": {
                "source": sender,
                "sourceNumber" if sender.startswith("+") else "sourceUuid": sender,
                "sourceName": envelope.get("sourceName") or sender,
                "timestamp": envelope.get("timestamp"),
                "dataMessage": {key: data[key] for key in _HEARD if data.get(key) is not None},
            }
        }

    def handle(self, method: str, given: Json) -> object:
        params = {_singular(key): value for key, value in given.items() if value not in (None, [])}
        if method in _ANSWERED:
            return _ANSWERED[method]
        if method == "version":
            return self.call(method, {})
        if method == "getAttachment":
            if params.get("id", "") not in list(self.attachments):
                raise RpcError(INVALID_PARAMS, "No message to this assistant had that attachment.")
            return self.call(method, {"account": self.account, "id": params["id"]})
        if method not in _PASSED:
            raise RpcError(NO_METHOD, f"Paddock does not let an assistant call {method[:40]}.")
        passed = {key: params[key] for key in _PASSED[method].split() if key in params}
        if "attachment" in passed:
            passed["attachment"] = [_inline(item) for item in _listed(passed["attachment"])]
        recipients = self._recipients(params)
        recipient = recipients[0] if method == "sendReceipt" else recipients
        return self.call(method, {**passed, "account": self.account, "recipient": recipient})

    def _recipients(self, params: Json) -> list[object]:
        recipients = _listed(params.get("recipient", [])) + ([self.account] if params.get("noteToSelf") else [])
        others = params.keys() & {"groupId", "group", "username"}
        if others or not recipients or any(recipient not in self.senders for recipient in recipients):
            raise RpcError(INVALID_PARAMS, "This assistant may write only to those in its _signal_senders.")
        return recipients


def _singular(key: str) -> str:
    """Return a key in camel case and the singular, since signal-cli reads text-style and textStyles alike."""
    camel = re.sub(r"-(\w)", lambda match: match[1].upper(), key)
    return camel.removesuffix("s")


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _inline(attachment: object) -> str:
    match = _DATA_URI.fullmatch(attachment) if isinstance(attachment, str) else None
    if not match or (match.end("data") - match.start("data")) % 4:
        raise RpcError(INVALID_PARAMS, "Give an attachment as a base64 data URI. A path is refused.")
    return match.string
