"""The switchboard's limits for each caller, and its fair queue. docs/operations.md states them.

Work for an inference server waits twice. A caller's own queue lets through only as many requests as there are slots,
and those of all callers then wait in turn. So no caller, however much it sends, is ahead of another by more than that.
"""

import re
from collections.abc import Iterable, Mapping

from ..layout import INSIDE_GRANTS
from ..plan import models
from . import haproxy

CONNECTIONS, REQUESTS = 3072, 256
# The room above the share is for connections that are to be refused, or that check health. None stays long.
_MOST_CONNECTIONS = 4096
# For the pool's port, the second leg of queued work, and Paddock's own sockets.
_SPARE_CONNECTIONS = 2048
# For a server that does not say how many it has.
_USUAL_SLOTS = 4

# Questions about the server, and counting tokens, need no slot.
WORK = "METH_POST !{ path_end /tokenize /detokenize /count_tokens /apply-template }"
# A server whose models take turns loads the one that any request names, so all must wait for an answer under way.
_WORK_BY_CAPABILITY = {"extra-chat": "!{ path /health /v1/models }", models.GRANT: "METH_POST"}
HEALTH = "METH_GET { path /health } { req.body_size eq 0 } !{ req.hdr(transfer-encoding) -m found }"
_SURPLUS = "{ var(sess.surplus) -m found }"
TABLE = "backend paddock.shares\n  stick-table type string len 80 size 8k store conn_cur\n"


def total(sections: Iterable[str]) -> int:
    """Count the connections that HAProxy has to take, so that every caller can use all of its share at once."""
    callers = {caller for section in sections for caller in re.findall(r"track-sc0 (\S+)", section)}
    return len(callers) * _MOST_CONNECTIONS + _SPARE_CONNECTIONS


def work(capability: str) -> str:
    """Return the condition under which a request waits for a slot."""
    return _WORK_BY_CAPABILITY.get(capability, WORK)


def slots(facts: Mapping[str, object]) -> int:
    count = facts.get("slots")
    return count if isinstance(count, int) and count > 0 else _USUAL_SLOTS


def of_connections(caller: str) -> str:
    return (
        f"  tcp-request connection track-sc0 str({caller}) table paddock.shares\n"
        f"  tcp-request connection reject if {{ sc0_conn_cur gt {_MOST_CONNECTIONS} }}\n"
    )


def of_requests(caller: str, capability: str, *, spare_health: bool = True) -> str:
    """Render the limits of an HTTP frontend."""
    crowded = haproxy.error(429, f"This caller has {CONNECTIONS} connections open. Close some.")
    busy = haproxy.error(429, f"This caller has {REQUESTS} requests under way here. Wait for some to end.")
    counted = f" unless {HEALTH}" if spare_health else ""
    return (
        f"{of_connections(caller)}{_surplus_connections()}"
        f"  http-request track-sc1 str({caller}/{capability}) table paddock.shares{counted}\n"
        f"  http-request deny {crowded} if {{ sc1_tracked }} {_SURPLUS}\n"
        f"  http-request deny {busy} if {{ sc1_conn_cur gt {REQUESTS} }}\n"
    )


def _surplus_connections() -> str:
    """Render the lines that give a connection past the share a second to send one request, and then close it.

    The frontend begins in TCP mode, since in HTTP mode no rule runs before a request has come.
    """
    return (
        "  mode tcp\n"
        f"  maxconn {_MOST_CONNECTIONS}\n"
        f"  tcp-request session set-var(sess.surplus) bool(1) if {{ sc0_conn_cur gt {CONNECTIONS} }}\n"
        "  tcp-request inspect-delay 1s\n"
        f"  tcp-request content switch-mode http if !{_SURPLUS} || HTTP\n"
        "  tcp-request content reject\n"
        f"  http-after-response set-header Connection close if {_SURPLUS}\n"
    )


def own_queue(caller: str, capability: str, at_once: int, server: str = "") -> tuple[str, str]:
    """Render the line that sends a caller's work to its own queue, and that queue. It ends at `server`, if given."""
    title, down = f"share.{caller}.{capability}", f"  http-error {haproxy.ROUTER_DOWN}\n" if server else ""
    return f"  use_backend {title} if {work(capability)}\n", (
        f"backend {title}\n  option http-server-close\n{down}"
        f"  server next {server or _socket(capability)} maxconn {at_once:d}\n"
    )


def meeting_point(capability: str, rules: str) -> str:
    """Render the frontend at which the callers' own queues end."""
    return f"frontend work.{capability}\n  bind {_socket(capability)} mode 600\n{rules}"


def _socket(capability: str) -> str:
    return f"unix@{INSIDE_GRANTS}/work.{capability}.sock"
