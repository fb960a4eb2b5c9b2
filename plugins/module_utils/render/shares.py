"""The switchboard's limits for each caller, and its fair queue. docs/operations.md states them.

Work for an inference server waits twice. A caller's own queue lets through only as many requests as there are slots,
and those of all callers then wait in turn. So no caller, however much it sends, is ahead of another by more than that.
"""

import re
from collections.abc import Iterable, Mapping

from ..layout import INSIDE_GRANTS
from . import haproxy

CONNECTIONS, REQUESTS = 4096, 256
# For the pool's port, the second leg of queued work, and Paddock's own sockets.
_SPARE_CONNECTIONS = 2048
# For a server that does not say how many it has.
_USUAL_SLOTS = 4

# Questions about the server, and counting tokens, need no slot.
WORK = "METH_POST !{ path_end /tokenize /detokenize /count_tokens /apply-template }"
HEALTH = "METH_GET { path /health } { req.body_size eq 0 } !{ req.hdr(transfer-encoding) -m found }"
TABLE = "backend paddock.shares\n  stick-table type string len 80 size 8k store conn_cur\n"


def total(sections: Iterable[str]) -> int:
    """Count the connections that HAProxy has to take, so that every caller can use all of its share at once."""
    callers = {caller for section in sections for caller in re.findall(r"track-sc0 (\S+)", section)}
    return len(callers) * CONNECTIONS + _SPARE_CONNECTIONS


def slots(facts: Mapping[str, object]) -> int:
    count = facts.get("slots")
    return count if isinstance(count, int) and count > 0 else _USUAL_SLOTS


def of_connections(caller: str) -> str:
    return (
        f"  tcp-request connection track-sc0 str({caller}) table paddock.shares\n"
        f"  tcp-request connection reject if {{ sc0_conn_cur gt {CONNECTIONS} }}\n"
    )


def of_requests(caller: str, capability: str, *, spare_health: bool = True) -> str:
    """Render the limits of an HTTP frontend."""
    refusal = haproxy.error(429, f"This caller has {REQUESTS} requests under way here. Wait for some to end.")
    counted = f" unless {HEALTH}" if spare_health else ""
    return (
        f"{of_connections(caller)}"
        f"  http-request track-sc1 str({caller}/{capability}) table paddock.shares{counted}\n"
        f"  http-request deny {refusal} if {{ sc1_conn_cur gt {REQUESTS} }}\n"
    )


def own_queue(caller: str, capability: str, at_once: int) -> tuple[str, str]:
    """Render the line that sends a caller's work to its own queue, and that queue."""
    title = f"share.{caller}.{capability}"
    return f"  use_backend {title} if {WORK}\n", (
        f"backend {title}\n  option http-server-close\n  server next {_socket(capability)} maxconn {at_once:d}\n"
    )


def meeting_point(capability: str, rules: str) -> str:
    """Render the frontend at which the callers' own queues end."""
    return f"frontend work.{capability}\n  bind {_socket(capability)} mode 600\n{rules}"


def _socket(capability: str) -> str:
    return f"unix@{INSIDE_GRANTS}/work.{capability}.sock"
