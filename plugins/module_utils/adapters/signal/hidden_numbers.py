"""Find out whether a sender who hides their number has one of the listed numbers.

Their message has only their account's UUID. Signal gives the UUID behind a number only to a client that has that
person's profile key, which comes with a message. So the numbers are looked up then, and the message waits.
"""

from __future__ import annotations

import collections
import threading
import time
from collections.abc import Callable, Mapping

from . import journal
from .mailbox import MAX_WAITING
from .rpc import Client, Json, RpcError

# An account here, and the UUID of someone who writes to it.
Sender = tuple[str, str]
Deliver = Callable[[Json], None]

# Signal rations look-ups, and any stranger can cause one.
_FIRST_PAUSE, _LONGEST_PAUSE, _UNLISTED_SECONDS = 0.5, 300, 3600


class HiddenNumbers:
    def __init__(self, daemon: Client, listed: Mapping[str, set[str]]) -> None:
        """`listed` has the numbers that may write to each account."""
        self.daemon, self.listed = daemon, listed
        self.numbers: dict[Sender, str] = {}
        self.unlisted: dict[Sender, float] = {}
        self.held: collections.deque[tuple[Json, Deliver]] = collections.deque(maxlen=MAX_WAITING)
        self.changed = threading.Condition()

    def identify(self, event: Json, deliver: Deliver) -> None:
        """Deliver the event with its sender's number, now or after a look-up, if that is a listed one."""
        sender = _sender(event)
        with self.changed:
            if sender in self.numbers:
                deliver(_with_number(event, self.numbers[sender]))
            elif self.unlisted.get(sender, 0) < time.monotonic():
                self.held.append((event, deliver))
                self.changed.notify()

    def notice(self, event: Json) -> None:
        """Take the number from an event that shows it, so that it does not overtake its sender's held ones."""
        if number := (event.get("envelope") or {}).get("sourceNumber"):
            with self.changed:
                self._release({_sender(event): number})

    def run(self) -> None:
        """Look up for whatever is held, for ever. The pause between look-ups grows until there is a quiet spell."""
        pause = _FIRST_PAUSE
        while True:
            with self.changed:
                if not self.changed.wait_for(lambda: self.held, _LONGEST_PAUSE):
                    pause = _FIRST_PAUSE
                    self.changed.wait_for(lambda: self.held)
                senders = {_sender(event) for event, _deliver in self.held}
            for account in {account for account, _uuid in senders}:
                self._look_up(account, {sender for sender in senders if sender[0] == account})
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _look_up(self, account: str, senders: set[Sender]) -> None:
        try:
            rows = self.daemon.call("getUserStatus", {"account": account, "recipient": sorted(self.listed[account])})
        except RpcError as error:
            journal.warn(f"A message waits, since the listed numbers could not be looked up (error {error.code}).")
            return
        found = {(account, row["uuid"]): row["recipient"] for row in rows if row.get("uuid")}
        strangers, now = senders - found.keys(), time.monotonic()
        with self.changed:
            self.numbers = {sender: number for sender, number in self.numbers.items() if sender[0] != account} | found
            self.unlisted = {sender: until for sender, until in self.unlisted.items() if until > now}
            self.unlisted |= dict.fromkeys(strangers, now + _UNLISTED_SECONDS)
            self._release(dict.fromkeys(strangers, "") | found)
        if strangers:
            journal.warn(
                "A message from a hidden number was dropped: Signal matches it to no listed number. To let its sender "
                "in, add their UUID to _signal_senders. signal-ctl trust lists the UUIDs."
            )

    def _release(self, numbers: Mapping[Sender, str]) -> None:
        """Deliver what is held of these senders, in order. That of a sender with no number is dropped."""
        for _turn in range(len(self.held)):
            event, deliver = self.held.popleft()
            if (number := numbers.get(_sender(event))) is None:
                self.held.append((event, deliver))
            elif number:
                deliver(_with_number(event, number))


def _sender(event: Json) -> Sender:
    return event.get("account", ""), event["envelope"].get("sourceUuid", "")


def _with_number(event: Json, number: str) -> Json:
    return {**event, "envelope": {**event["envelope"], "sourceNumber": number}}
