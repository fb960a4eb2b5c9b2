"""Who may call a port on the host: which names it goes by, and which web pages."""

from ..model.network import Callers
from . import haproxy

_FROM_A_PAGE = "if { var(txn.origin) -m found }"


def known(callers: Callers) -> str:
    """Refuse unknown hosts and origins, and let a browser see the answers for the others.

    A page can call loopback under its own origin, or by DNS rebinding.
    """
    hosts = " ".join(("localhost", "127.0.0.1", *callers.hosts))

    def unknown(header: str, authority: str) -> str:
        listed = f"!{{ {authority},field(1,:) -i -m str {hosts} }} !{{ {authority} -m beg [::1] }}"
        return f"if {{ req.fhdr({header}) -m found }} {listed}"

    origins = f" !{{ req.fhdr(origin) -i -m str {' '.join(callers.origins)} }}" if callers.origins else ""
    name = haproxy.error(403, "This host name is not known here. Add it to paddock_allowed_hosts.")
    page = haproxy.error(403, "Pages of this origin may not call here. Add it to paddock_allowed_origins.")
    preflight = {
        "Access-Control-Allow-Methods": "GET,POST",
        "Access-Control-Allow-Headers": "%[req.fhdr(access-control-request-headers)]",
        "Access-Control-Allow-Private-Network": "true",
        "Access-Control-Max-Age": "600",
    }
    return (
        f"  http-request deny {name} {unknown('host', 'req.fhdr(host)')}\n"
        f"  http-request deny {page} {unknown('origin', 'req.fhdr(origin),field(3,/)')}{origins}\n"
        "  http-request set-var(txn.origin) req.fhdr(origin)\n"
        f"  http-request return status 204 {' '.join(f'hdr {h} {v}' for h, v in preflight.items())} if METH_OPTIONS\n"
        f"  http-after-response set-header Access-Control-Allow-Origin %[var(txn.origin)] {_FROM_A_PAGE}\n"
        f"  http-after-response set-header Access-Control-Allow-Credentials true {_FROM_A_PAGE}\n"
        f"  http-after-response add-header Vary Origin {_FROM_A_PAGE}\n"
    )
