"""The publisher: a second HAProxy, which puts TLS and a login in front of what other devices may open.

All of its ports share one host name, so a browser takes them for one site and gives each the cookies of all. These
rules keep the pages apart all the same. docs/security.md says what they leave open.
"""

import base64
import hmac
from collections.abc import Sequence

from ..layout import INSIDE_CONFIG
from ..model.description import Port
from ..model.host import Publish
from ..model.runnable import PUBLISHER, Runnable
from ..plan import publishing
from ..plan.publishing import Site
from . import haproxy, login_pages

CONFIG, CERTIFICATE, AUTHORITY = "haproxy.cfg", "certificate.pem", "authority.crt"
LOGIN_HEADER = "Paddock-Login"
# Browsers take a cookie of such a name only with Secure and Path=/, and recent ones never from a script.
_GUARDED = "__Host-Http-"
_SESSION = f"{_GUARDED}paddock"
_ATTRIBUTES = "Path=/; Secure; HttpOnly; SameSite=Lax"
_SESSION_SECONDS = 30 * 86400
_TRIES, _MINUTES = 5, 5
_HEALTH = "/tmp/health.sock"

_GLOBAL = f"""\
# Managed by Paddock. Changes are overwritten.
global
  default-path config
  maxconn 1000
  no strict-limits
  nbthread 1
  noreuseport
  ssl-default-bind-options ssl-min-ver TLSv1.2
  # A WebSocket then gets a connection of its own, with HTTP/1.1.
  h2-workaround-bogus-websocket-clients

defaults
  mode http
  option abortonclose
  option http-no-delay
  log stdout format raw daemon
  option dontlognull
  retries 0
  timeout connect 5s
  timeout http-request 30s
  timeout http-keep-alive 1m
  timeout client 1h
  timeout server 1h
  timeout tunnel 1d
  http-error {haproxy.error(503, "This service is not answering. Run paddock doctor on its host.")}

frontend health
  no log
  bind unix@{_HEALTH} mode 600
  http-request return status 204

backend clients
  stick-table type ipv6 size 64k expire {2 * _MINUTES}m store conn_cur,gpc0,gpc0_rate({_MINUTES}m)
"""
_TOO_MANY = haproxy.error(429, f"Too many wrong passwords. Wait {_MINUTES} minutes.", retry=60 * _MINUTES)
_NO_LOGIN = haproxy.error(401, f"Log in first. A program sends the header {LOGIN_HEADER}: USER:PASSWORD.")
_FOREIGN = haproxy.error(403, "Pages of another origin may not call here.")
_NO_WORKERS = haproxy.error(403, "A published page may not have a service worker.")
_REDIRECT = haproxy.error(502, "The service redirected to another origin, which a published one may not.")
# Before a refusal too: HAProxy 2.6 cancels an HTTP/2 stream that it answers early, and curl then drops the answer.
_READ_BODY = "http-request wait-for-body time 10s"
# Each of these would act on the other ports too, or let another port's script read a cached answer.
_NOT_PASSED = ("Access-Control-Allow-Origin", "Alt-Svc", "Clear-Site-Data", "Strict-Transport-Security")


def runnable(program: str) -> Runnable:
    return Runnable(
        name=PUBLISHER,
        role="",
        unit=PUBLISHER,
        summary="TLS and a login for other devices",
        executable=program,
        processes=[[program, "-db", "-f", f"{INSIDE_CONFIG}/{CONFIG}"]],
        network="host",
        write_execute=True,  # For its regular expressions.
        ports={"health": Port(0, "", socket=_HEALTH)},
        start_timeout=30,
    )


def render(publish: Publish, sites: Sequence[Site], secret: str) -> dict[str, str]:
    """Map the config and the pages to their text. A change of any user or password ends every session."""
    logins = sorted(f"{name}:{password}".encode() for name, password in publish.users.items())
    key = hmac.digest(secret.encode(), b"\n".join(logins), "sha256")
    rules = _Rules(publish, key, logins)
    sections = [_GLOBAL, rules.login_port(), *map(rules.site, sites)]
    return {CONFIG: "\n".join(sections), **login_pages.render(publish, sites)}


class _Rules:
    def __init__(self, publish: Publish, key: bytes, logins: Sequence[bytes]) -> None:
        self.publish, self.home = publish, publishing.origin(publish, publish.port)
        for_logins, for_sessions = (hmac.digest(key, purpose, "sha256") for purpose in (b"logins", b"sessions"))
        self.digest, self.signature = (f"hmac(sha256,{_encoded(one)}),hex" for one in (for_logins, for_sessions))
        self.digests = [hmac.digest(for_logins, login, "sha256").hex().upper() for login in logins]

    def login_port(self) -> str:
        def page(status: int, name: str) -> str:
            return f"http-request return status {status} content-type text/html file {name}"

        def cookie(value: str, seconds: int) -> str:
            whole = f"{_SESSION}={value}; Max-Age={seconds}; {_ATTRIBUTES}"
            return f"return status 303 hdr Location / hdr Set-Cookie '{whole}'"

        authority = f"http-request return status 200 content-type application/x-x509-ca-cert file {AUTHORITY}"
        return _section(
            "frontend login",
            *self._common(self.publish.port),
            "acl logging_in path /login",
            *[f"{authority} if METH_GET {{ path /{AUTHORITY} }}"] * (not self.publish.certificate),
            f"{page(200, login_pages.LIST)} if METH_GET {{ path / }} session",
            f"{page(401, login_pages.LOGIN)} if !METH_POST",
            _READ_BODY,
            f"http-request deny {_FOREIGN} unless own_origin",
            f"http-request {cookie('', 0)} if {{ path /logout }}",
            f"{page(401, login_pages.LOGIN)} unless logging_in",
            "http-request set-var-fmt(txn.login) "
            "%[req.body_param(user),url_dec(1),lower]:%[req.body_param(password),url_dec(1)]",
            *self._judging(),
            f"{page(401, login_pages.WRONG)} unless right",
            f"http-request set-var-fmt(txn.until) %[date({_SESSION_SECONDS})]",
            f"http-request {cookie(f'%[var(txn.until)].%[var(txn.until),{self.signature}]', _SESSION_SECONDS)}",
            "http-after-response set-header Content-Security-Policy "
            "\"default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'\"",
            "http-after-response set-header Referrer-Policy origin",
            "http-after-response set-header Cache-Control no-store",
        )

    def site(self, site: Site) -> str:
        local, own = f"127.0.0.1:{site.port:d}", publishing.authority(self.publish, site.port)
        as_local = [f"http-request set-header Host {local}", f"http-request set-header Origin http://{local} if origin"]
        return _section(
            f"listen {site.service}.{site.port:d}",
            *self._common(site.port),
            *self._admission(site),
            # It would outlive the page, and could answer an address that the user types with a redirect.
            f"http-request deny {_NO_WORKERS} if {{ req.fhdr(service-worker) -m found }}",
            *_cookies(f"{_GUARDED}{site.port:d}-"),
            "http-request del-header Forwarded",
            "http-request del-header X-Real-IP",
            "http-request del-header x-forwarded- -m beg",
            "http-request set-header X-Forwarded-For %[src]",
            "http-request set-header X-Forwarded-Proto https",
            *(as_local if site.loopback_only else []),
            *_redirects(local, own),
            *(f"http-response del-header {name}" for name in _NOT_PASSED),
            "http-after-response add-header Content-Security-Policy \"frame-ancestors 'self'\"",
            f"server local {local}",
        )

    def _common(self, port: int) -> list[str]:
        """Render what every port starts with. With `transparent`, it binds an address that the host has yet to get."""
        own = publishing.authority(self.publish, port)
        return [
            f"bind {self.publish.address}:{port:d} transparent ssl crt {CERTIFICATE} alpn h2,http/1.1",
            'log-format "%ci at %f: status %ST"',
            "tcp-request connection track-sc0 src table clients",
            "tcp-request connection reject if { sc0_conn_cur gt 200 }",
            "acl origin req.fhdr(origin) -m found",
            f"acl own_origin req.fhdr(origin) -m str https://{own}",
            "acl opening req.fhdr(sec-fetch-dest) -m str document",
            "acl session var(txn.session) -m bool",
            "acl trying var(txn.login) -m found",
            "acl right var(txn.right) -m bool",
            "http-request set-log-level silent",
            f"http-request redirect location {self.home}/ code 303 unless {{ req.fhdr(host) -i -m str {own} }}",
            # A session is the second at which it ends, and a signature of that.
            f"http-request set-var(txn.until) req.cook({_SESSION}),field(1,.)",
            f"http-request set-var(txn.signature) var(txn.until),{self.signature}",
            "http-request set-var(txn.session) bool(true) if { date,sub(txn.until) lt 0 } "
            f"{{ req.cook({_SESSION}),field(2,.),secure_memcmp(txn.signature) -m bool }}",
            "http-after-response set-header Cross-Origin-Opener-Policy same-origin",
            "http-after-response set-header Cross-Origin-Resource-Policy same-origin",
            "http-after-response set-header Origin-Agent-Cluster ?1",
        ]

    def _judging(self) -> list[str]:
        """Render the check of txn.login. After too many wrong ones, the right one gets the same refusal."""
        return [
            *(f"acl listed var(txn.login),{self.digest} -m str {digest}" for digest in self.digests),
            f"http-request deny {_TOO_MANY} if trying {{ sc0_gpc0_rate ge {_TRIES} }}",
            "http-request set-var(txn.right) bool(true) if trying listed",
            "http-request sc-inc-gpc0(0) if trying !right",
            "http-request set-log-level warning if trying !right",
        ]

    def _admission(self, site: Site) -> list[str]:
        """Render who gets in: a session, used by the page itself or by the user, or else a program with a login."""
        holders = {LOGIN_HEADER: f"req.fhdr({LOGIN_HEADER})"}
        if site.api:
            holders |= {"X-Api-Key": "req.fhdr(x-api-key)", "Authorization": "http_auth_bearer"}
        lines = [
            f"http-request deny {_FOREIGN} if origin !own_origin !{{ req.fhdr(sec-fetch-site) -m str same-origin }}",
            "acl meant req.fhdr(sec-fetch-site) -m str same-origin none",
            f"acl from_list req.fhdr(referer) -m str {self.home}/",
            "acl socket req.fhdr(upgrade) -i -m str websocket",
            "http-request unset-var(txn.session) unless meant || socket own_origin || METH_GET opening from_list",
            # A browser may mark a page's prefetch as the user's own request.
            "http-request unset-var(txn.session) if { req.fhdr(sec-purpose) -m found } "
            "!{ req.fhdr(sec-fetch-site) -m str same-origin }",
        ]
        # Never beside a session: a page could then try passwords, and its server see which one is taken out.
        lines += [f"http-request set-var(txn.login) {fetch} if !session !trying" for fetch in holders.values()]
        # Some clients send their key in two headers.
        lines += [
            f"http-request del-header {header} if {{ {fetch},strcmp(txn.login) eq 0 }}"
            for header, fetch in holders.items()
            if header != LOGIN_HEADER
        ]
        return [
            *lines,
            f"http-request del-header {LOGIN_HEADER}",
            *self._judging(),
            f"{_READ_BODY} if !session !right",
            f"http-request redirect location {self.home}/ code 303 if !session !right opening",
            f"http-request deny {_NO_LOGIN} if !session !right",
        ]


def _cookies(prefix: str) -> list[str]:
    """Render the rules that mark a service's cookies as its own, hide them from scripts, and give it no others."""
    return [
        # Each step has a variable of its own, so that one which fails leaves no cookie, and not all of them.
        "http-request set-var-fmt(txn.jar) ;%[req.fhdr(cookie)]",
        "http-request del-header Cookie",
        f"http-request set-var(txn.marked) \"var(txn.jar),regsub(';(?! ?{prefix})[^;]*','',g)\"",
        f"http-request set-var(txn.cookies) \"var(txn.marked),regsub('; ?{prefix}','; ',g)\"",
        "http-request set-header Cookie %[var(txn.cookies),bytes(2)] if { var(txn.cookies) -m len gt 2 }",
        # Unlike http-response, this also sees the answer that opens a WebSocket.
        f"http-after-response replace-header Set-Cookie '^(.*)$' '{prefix}\\1; {_ATTRIBUTES}'",
    ]


def _redirects(local: str, own: str) -> list[str]:
    """Render the rules that keep a redirect on its origin. A browser would follow it as the user's own wish."""
    origins = "|".join(f"\\Q{one}\\E" for one in (local, own))
    return [
        f"http-response replace-header Location '^https?://(?:{origins})(/.*)$' '\\1'",
        "acl redirect status 300:399",
        # Not a scheme, nor two slashes, nor anything that a browser would drop or turn into one.
        "acl stays res.fhdr(location) -m reg '^(?![^/?#]*:|//)[!-\\[\\]-~]+$'",
        f"http-response deny {_REDIRECT} if redirect {{ res.fhdr_cnt(location) gt 1 }}",
        f"http-response deny {_REDIRECT} if redirect {{ res.fhdr(location) -m found }} !stays",
    ]


def _encoded(key: bytes) -> str:
    return base64.b64encode(key).decode()


def _section(title: str, *lines: str) -> str:
    return "".join(f"{line}\n" for line in (title, *(f"  {line}" for line in lines)))
