"""paddock_publish through the real HAProxy. curl sends the headers that a browser would."""

import itertools
import json
import shlex
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from tests.support import mock_network
from tests.support.background import eventually

ADDRESS, PASSWORD = "10.78.0.1", "a 'pass' & wörd+%41:$HOME #"
LOGIN, FIRST, SECOND, MODELS = (f"https://{ADDRESS}:{port}" for port in (8443, 7011, 7012, 11400))
PUBLISH = {"address": ADDRESS, "services": ["pages", "models"], "users": {"me": PASSWORD, "you": "another password"}}
AS_PROGRAM, SESSION = {"Paddock-Login": f"me:{PASSWORD}"}, "__Host-Http-paddock"
STATE = ".local/state/paddock/publish"
_CURL = f"curl -sS --max-time 60 --noproxy '*' --cacert {STATE}/served/authority.crt"
_devices = (f"10.78.0.{number}" for number in itertools.count(2))


def deploy(machine, **changes):
    variables = {"paddock_publish": PUBLISH | changes, "pages_allowed_domains": ["10.78.0.0/24"]}
    return machine.deploy(variables, roles=["pages"])


@pytest.fixture(scope="module")
def published(machine):
    """The host gets the address only after the deployment, as it would after a boot."""
    mock_network.install(machine, "openssl", "qrencode")
    deploy(machine)
    assert f"does not have the address {ADDRESS}" in machine.sh("pages-ctl url")
    machine.as_root(f"ip address add {ADDRESS}/24 dev lo")
    yield machine
    machine.as_root(f"ip address delete {ADDRESS}/24 dev lo")
    machine.deploy({"paddock_publish": {}}, roles=["pages"])
    assert machine.sh(f"find {STATE} .config/systemd -path '*publish*' ! -type d") == ""
    machine.sh("paddock purge --yes pages")


@pytest.fixture
def ask(published):
    """Make requests from an address that has not tried a password yet."""
    device = next(_devices)

    def request(url, headers=None, *options, source=device):
        words = [word for name, value in (headers or {}).items() for word in ("-H", f"{name}: {value}")]
        raw = published.sh(f"{_CURL} -i --interface {source} {shlex.join([*words, *options, url])}")
        head, _, body = raw.replace("\r", "").partition("\n\n")
        start, *lines = head.splitlines()
        found = {}
        for name, _, value in (line.partition(": ") for line in lines):
            found.setdefault(name.lower(), []).append(value)
        return SimpleNamespace(status=int(start.split()[1]), headers=found, body=body)

    return request


def log_in(ask, password=PASSWORD, origin=LOGIN, **more):
    return ask(f"{LOGIN}/login", {"Origin": origin}, "-d", urlencode({"user": "Me", "password": password}), **more)


@pytest.fixture
def browser(ask):
    """The headers of a logged-in page's own requests."""
    return {"Cookie": log_in(ask).headers["set-cookie"][0].partition(";")[0], "Sec-Fetch-Site": "same-origin"}


def test_without_the_login_every_path_is_refused(ask, browser):
    for url in (f"{FIRST}/", f"{FIRST}/health", f"{SECOND}/login", f"{MODELS}/v1/models", f"{LOGIN}/"):
        assert (ask(url).status, ask(url, {}, "-X", "OPTIONS").status, ask(url, browser).status) == (401, 401, 200)
    assert ask(FIRST, {"Sec-Fetch-Dest": "document"}).headers["location"] == [f"{LOGIN}/"]
    until, signature = browser["Cookie"].partition("=")[2].split(".")
    for changed in (f"{int(until) + 1}.{signature}", f"{until}.", until, f".{signature}", ""):
        assert ask(FIRST, browser | {"Cookie": f"{SESSION}={changed}"}).status == 401
    for _again in range(5):  # A refusal may race with the request's body.
        assert (log_in(ask, origin=FIRST).status, ask(f"{MODELS}/v1/messages", {}, "-d", "{}").status) == (403, 401)
    assert f'href="{SECOND}/"' in ask(LOGIN, browser).body
    assert "7012" not in ask(LOGIN).body


def test_wrong_passwords_stop_that_device_and_no_session(ask, browser):
    assert [log_in(ask, "wrong").status for _ in range(3)] == [401] * 3
    assert [ask(FIRST, {"Paddock-Login": "me:wrong"}).status for _ in range(3)] == [401, 401, 429]
    assert (log_in(ask).status, ask(FIRST, AS_PROGRAM).status) == (429, 429)
    assert (ask(FIRST, browser).status, log_in(ask, source=next(_devices)).status) == (200, 303)


def test_a_program_logs_in_and_the_service_keeps_its_own_header(ask):
    seen = json.loads(ask(FIRST, AS_PROGRAM | {"Authorization": "Bearer its-own", "Origin": FIRST}).body)
    assert "paddock-login" not in seen
    assert (seen["authorization"], seen["origin"], seen["host"]) == ("Bearer its-own", FIRST, f"{ADDRESS}:7011")
    seen = json.loads(ask(SECOND, AS_PROGRAM | {"Origin": SECOND}).body)
    assert (seen["origin"], seen["host"]) == ("http://127.0.0.1:7012", "127.0.0.1:7012")
    for key in ({"Authorization": f"Bearer me:{PASSWORD}"}, {"X-Api-Key": "you:another password"}):
        assert "local-chat" in ask(f"{MODELS}/v1/models", key).body
    assert ask(f"{MODELS}/v1/models", {"Authorization": f"Bearer you:{PASSWORD}"}).status == 401


def test_a_service_gets_its_own_cookies_and_no_others(ask, browser):
    given = [("Set-Cookie", "token=one; Path=/api"), ("Set-Cookie", f"{SESSION}=mine"), ("Clear-Site-Data", '"*"')]
    first = ask(f"{FIRST}/?{urlencode(given)}", browser).headers
    second = ask(f"{SECOND}/?Set-Cookie=token%3Dtwo", browser).headers
    cookies = [*first["set-cookie"], *second["set-cookie"]]
    assert all(cookie.endswith("; Path=/; Secure; HttpOnly; SameSite=Lax") for cookie in cookies)
    assert "clear-site-data" not in first
    jar = ["token=scripted", *(cookie.partition(";")[0] for cookie in cookies), browser["Cookie"]]
    seen = [json.loads(ask(url, browser | {"Cookie": "; ".join(jar)}).body)["cookie"] for url in (FIRST, SECOND)]
    assert seen == [f"token=one; {SESSION}=mine", "token=two"]
    assert "cookie" not in json.loads(ask(FIRST, browser).body)


def test_one_page_cannot_use_the_session_at_another(ask, browser):
    across = browser | {"Sec-Fetch-Site": "same-site"}
    opening = across | {"Sec-Fetch-Dest": "document"}
    assert ask(SECOND, across).status == 401
    assert ask(SECOND, {"Cookie": browser["Cookie"]}).status == 401
    assert ask(SECOND, across | {"Origin": FIRST}).status == 403
    assert ask(SECOND, browser | {"Sec-Fetch-Site": "none", "Sec-Purpose": "prefetch"}).status == 401
    assert ask(SECOND, opening | {"Referer": f"{FIRST}/"}).status == 303
    assert ask(SECOND, browser | {"Service-Worker": "script"}).status == 403
    opened = ask(SECOND, opening | {"Referer": f"{LOGIN}/"})
    assert (opened.status, opened.headers["content-security-policy"]) == (200, ["frame-ancestors 'self'"])


def test_a_redirect_stays_on_its_origin(ask, browser):
    def redirect(target):
        reply = ask(f"{FIRST}/redirect?{urlencode({'Location': target})}", browser)
        return reply.headers["location"][0] if reply.status == 302 else reply.status

    staying = ["/a?b=https://c", f"{FIRST}/a", "http://127.0.0.1:7011/a", "a/b"]
    assert list(map(redirect, staying)) == ["/a?b=https://c", "/a", "/a", "a/b"]
    elsewhere = f"{ADDRESS}:7012/"
    leaving = [SECOND, f"//{elsewhere}", f"/\\{elsewhere}", f"/\t/{elsewhere}", f"{FIRST}//{elsewhere}"]
    assert list(map(redirect, leaving)) == [502] * 5


def test_websockets_and_streams_pass(published, ask, browser):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Key": "A" * 22 + "=="}
    upgrade |= {"Sec-WebSocket-Version": "13", "Cookie": browser["Cookie"]}
    assert ask(FIRST, upgrade | {"Origin": SECOND}, "--http1.1").status == 403
    words = shlex.join(word for item in (upgrade | {"Origin": FIRST}).items() for word in ("-H", ": ".join(item)))
    opened = published.sh(f"({_CURL} --http1.1 -i {words} {FIRST}/?Set-Cookie=a%3Db || true) | tr -cd '[:print:]'")
    assert opened.startswith("HTTP/1.1 101")
    assert "__Host-Http-7011-a=b" in opened
    assert opened.endswith("hello")
    # Unasked, that would open a tunnel through which the next request's cookies pass unfiltered.
    assert ask(FIRST, browser | {"Sec-WebSocket-Key": "unasked"}, "--http1.1").status == 502
    # The page sends its last line only once the first has arrived.
    curl = f"{_CURL} -N -H {shlex.quote(f'Paddock-Login: me:{PASSWORD}')}"
    script = f"{curl} {FIRST}/stream | (read -r line; echo $line; {curl} -o /dev/null {FIRST}/release; cat)"
    assert published.sh(script) == "data: first\ndata: last"


def test_no_assistant_reaches_a_published_port_though_its_network_is_allowed(published):
    with published.foreign_server(7013, "python3", "-m", "http.server", "-d", "/srv", "-b", ADDRESS, "7013"):
        tunnel = "curl -skp --noproxy '' -x 127.0.0.1:3128 -o /dev/null -w '%{http_connect} '"
        urls = (f"http://{ADDRESS}:7013", LOGIN, FIRST, MODELS)
        script = "; ".join(f"{tunnel} {url}" for url in urls)
        assert published.sh(f"pages-ctl exec -- sh -c {shlex.quote(script + '; true')}").split() == [
            "200",
            *["403"] * 3,
        ]


def test_url_shows_the_address_the_code_and_the_authority(published):
    shown = published.sh("pages-ctl url")
    fingerprint = published.sh(f"{_CURL} {LOGIN}/authority.crt | openssl x509 -noout -sha256 -fingerprint")
    assert published.sh(f"qrencode --type=ANSIUTF8 --margin=2 {LOGIN}/") in shown
    assert fingerprint.partition("=")[2] in shown
    assert f"Second page: {SECOND}/" in shown
    assert "does not have the address" not in shown


@pytest.mark.thorough
def test_a_new_password_ends_every_session_and_restarts_nothing_else(published, ask, browser):
    before = published.pids(("paddock-switchboard", "pages"))
    assert not deploy(published).changed
    deploy(published, users={"me": "a newer password"})
    assert (ask(FIRST, browser).status, log_in(ask, "a newer password").status) == (401, 303)
    assert published.pids(("paddock-switchboard", "pages")) == before
    deploy(published)


@pytest.mark.thorough
def test_the_users_certificate_is_served_and_its_successor_too(published):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=own -addext subjectAltName=DNS:ai.test"
    make += " -keyout own.key -out own.crt"
    call = f"curl -s --noproxy '*' --cacert own.crt --resolve ai.test:8443:{ADDRESS} https://ai.test:8443/"
    published.sh(make)
    deploy(published, name="ai.test", certificate="~/own.crt", key="~/own.key")
    assert "Log in" in published.sh(call)
    published.sh(make)
    eventually(lambda: "Log in" in published.run(call).stdout, 180)
    deploy(published)
    published.sh("rm own.crt own.key")
