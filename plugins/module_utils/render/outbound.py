"""The switchboard's sections for internet access: to the egress proxy, and to APIs whose keys it adds."""

from collections.abc import Collection, Iterator

from ..layout import INSIDE_PORTS
from ..model import places
from ..model.description import Service
from ..model.network import Api
from ..model.runnable import EGRESS
from ..plan import egress
from . import haproxy, shares

# A client may put its placeholder in any of these.
_KEY_HEADERS = ("Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key")


def sections(service: Service, policy: egress.Policy) -> Iterator[str]:
    holder, held = service.name, egress.grants(service)
    if egress.PROXY in held:
        # Squid closes its port for a moment when its policy changes.
        yield (
            f"listen grant.{holder}.{egress.PROXY}\n{haproxy.bind(holder, egress.PROXY)}"
            f"{shares.of_requests(holder, egress.PROXY, spare_health=False)}  retries 5\n  option http-server-close\n"
            f"{haproxy.secret_header('Proxy-Authorization', policy.rule(holder).ticket)}"
            f"  server squid {policy.address}:{policy.port}\n"
        )
    if egress.APIS in held:
        names = service.egress.apis
        choices = (f"  use_backend api.{holder}.{name} if {_under([name])}\n" for name in names)
        outside = haproxy.error(403, "This is not under a granted API.")
        yield (
            f"frontend grant.{holder}.{egress.APIS}\n{haproxy.bind(holder, egress.APIS)}"
            f"{shares.of_requests(holder, egress.APIS, spare_health=False)}"
            # TRACE would send the key back, and dots would leave the declared path.
            f"  http-request deny {outside} unless {{ method GET HEAD POST PUT PATCH DELETE }}\n"
            f"  http-request deny {outside} if {{ path -m sub .. }} || {{ path -i -m sub %2e %25 %5c }}\n"
            f"  http-request deny {outside} unless {_under(names)}\n"
            f"{''.join(choices)}"
        )
        yield from (_api(holder, name, api) for name, api in service.egress.apis.items())


def _under(names: Collection[str]) -> str:
    whole, starts = (" ".join(f"/{name}{end}" for name in names) for end in ("", "/"))
    return f"{{ path {whole} }} || {{ path_beg {starts} }}"


def _api(holder: str, name: str, api: Api) -> str:
    url = places.url(api.url, name)
    prefix = api.prefix if api.prefix != "auto" else "Bearer " if api.header.lower() == "authorization" else ""
    tls = f" ssl verify required ca-file @system-ca sni str({url.host}) verifyhost {url.host}"
    dropped = "".join(f"  http-request del-header {header}\n" for header in _KEY_HEADERS)
    down = f"{name} could not be reached, or its certificate is not trusted. See paddock egress {holder}."
    return (
        f"backend api.{holder}.{name}\n"
        "  option http-server-close\n"
        f"  http-error {haproxy.error(502, down)}\n"
        f"  http-error {haproxy.error(503, down)}\n"
        "  timeout connect 30s\n"
        f"  http-request set-var(txn.rest) path,bytes({len(name) + 1})\n"
        f"  http-request set-path {url.path or '/'} if {{ path /{name} }}\n"
        f"  http-request set-path {url.path}%[var(txn.rest)] if {{ var(txn.rest) -m beg / }}\n"
        f"  http-request set-header Host {url.authority}\n"
        f"{dropped}"
        f"{haproxy.secret_header(api.header, prefix + api.key)}"
        f"  server api unix@{INSIDE_PORTS}/{EGRESS}/{egress.api_socket(holder, name)}.sock"
        f"{tls if url.scheme == 'https' else ''}\n"
    )
