"""A real browser on a second host logs in over TLS, and chats. Only NanoBot's model is a scripted stand-in."""

import json

import pytest
from lab.common import ROOT, STATE
from playwright.sync_api import expect, sync_playwright

from tests.support import mock_network
from tests.support.browser import chat, log_in
from tests.support.machine import ON_DEBIAN_13, Machine

pytestmark = [ON_DEBIAN_13, pytest.mark.thorough]

PASSWORD = "typed on a phöne"
_CHROMIUM = "chromium --headless --no-sandbox --no-proxy-server --remote-debugging-port=7222 --user-data-dir=/root/web"
_TRUST = """rm -rf .pki; mkdir -p .pki/nssdb; certutil -d sql:.pki/nssdb -N --empty-password
certutil -d sql:.pki/nssdb -A -t C,, -n paddock -i authority.crt"""
_QUESTION = "What is the capital of France?"
_MILLISECONDS = 240_000


@pytest.fixture(scope="module")
def address(machine):
    """Publish NanoBot, both chat pages and the two test pages on the host's own address."""
    found = machine.as_root("hostname -I").split()[0]
    mock_network.install(machine, "openssl", "qrencode")
    publish = {"address": found, "services": ["nanobot", "local_llm", "open_webui", "pages"], "users": {"me": PASSWORD}}
    machine.deploy({"paddock_publish": publish, "local_llm_ui": True}, roles=["local_llm", "open_webui", "pages"])
    yield found
    machine.sh("paddock purge --yes open-webui; paddock purge --yes pages")
    machine.deploy({"paddock_publish": {}}, roles=["local_llm"])


@pytest.fixture
def scripted(machine):
    machine.write("/srv/stand_in_chat.py", (ROOT / "tests/support/stand_in_chat.py").read_text(), "root")
    machine.as_root("chmod 755 /srv/stand_in_chat.py")
    machine.role("local_llm", binary="/srv/stand_in_chat.py")
    yield
    machine.role("local_llm", ui=True)
    machine.as_root("rm /srv/stand_in_chat.py")


@pytest.fixture(scope="module")
def browser(machine, address):
    """Chromium trusts the host's authority, and finds no other host."""
    phone = Machine("phone")
    phone.lab.up("13")
    try:
        mock_network.install(phone, "chromium", "fonts-dejavu-core", "libnss3-tools")
        phone.write("authority.crt", machine.sh("cat .local/state/paddock/publish/served/authority.crt"), "root")
        phone.as_root(_TRUST)
        only = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {address}"
        with (
            phone.foreign_server(7222, "env", "HOME=/root", *_CHROMIUM.split(), only),
            phone.tunnel(7222) as url,
            sync_playwright() as driver,
        ):
            yield driver.chromium.connect_over_cdp(url)
    finally:
        phone.lab.down()


@pytest.fixture
def page(browser, address, request):
    """The list of pages, after a login that began at NanoBot's address."""
    with browser.new_context(viewport={"width": 420, "height": 850}) as context:
        context.set_default_timeout(_MILLISECONDS)
        page = context.new_page()
        page.goto(f"https://{address}:8765/")
        page.get_by_label("User").fill("me")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("button", name="Log out").wait_for()
        yield page
        page.screenshot(path=STATE / f"screenshots/phone-{request.node.originalname}.png")


def await_text(page, text):
    expect(page.get_by_text(text).filter(visible=True).last).to_be_visible(timeout=_MILLISECONDS)


def test_the_page_of_llama_server(page):
    page.get_by_role("link", name="local-llm-ggml").click()
    page.locator("textarea").first.fill(_QUESTION)
    page.get_by_role("button", name="Send").click()
    await_text(page, "Paris")


def test_open_webui(machine, page):
    page.get_by_role("link", name="open-webui").click()
    page.locator("input[type=email]").fill("owner@paddock.invalid")
    log_in(page, machine.secret("open-webui", "WEBUI_ADMIN_PASSWORD"))
    page.get_by_role("button", name="Okay, Let's Go!").click()
    page.locator("#chat-input").fill(_QUESTION)
    page.locator("#chat-input").press("Enter")
    await_text(page, "Paris")


def test_nanobot(machine, page, scripted):
    page.get_by_role("link", name="nanobot").click()
    log_in(page, machine.secret("nanobot", "NANOBOT_API_TOKEN"))
    chat(page)


def test_one_page_gets_nothing_of_another(machine, page, address):
    first, second = (f"https://{address}:{port}" for port in (7011, 7012))
    page.goto(f"{second}/typed?Set-Cookie=token%3Dsecret")
    page.goto(f"{first}/")
    page.evaluate("document.cookie = '__Host-Http-7012-planted=1; Path=/; Secure'")
    assert page.evaluate("document.cookie") == ""
    tries = """async other => {
        const add = (tag, more) => document.body.append(Object.assign(document.createElement(tag), more));
        const loaded = (tag, src) => new Promise(done => add(tag, {src, onload: done, onerror: done}));
        const socket = url => new Promise(done => Object.assign(
            new WebSocket(url), {onmessage: event => done(event.data), onerror: () => done("refused")}));
        add("script", {type: "speculationrules", text: JSON.stringify({prefetch: [{urls: [other + "/prefetch"]}]})});
        await fetch(other + "/fetch", {mode: "no-cors", credentials: "include"}).catch(() => {});
        await Promise.all([loaded("img", other + "/image"), loaded("iframe", other + "/frame")]);
        return [await socket(location.origin), await socket(other + "/socket")];
    }"""
    assert page.evaluate(tries, second) == ["hello", "refused"]
    page.evaluate("other => location.assign(other + '/link')", second)
    page.wait_for_url(f"https://{address}:8443/")
    assert page.goto(f"{first}/redirect?Location={second}/redirected").status == 502
    assert set(json.loads(machine.sh("curl -sS 127.0.0.1:7012/seen"))) - {"/favicon.ico"} == {"/typed", "/seen"}
    assert page.goto(f"{second}/").json()["cookie"] == "token=secret"


def test_logging_out_ends_the_session(page, address):
    page.get_by_role("button", name="Log out").click()
    page.get_by_label("Password").wait_for()
    assert (page.goto(f"https://{address}:7011/").status, page.url) == (401, f"https://{address}:8443/")


def test_open_webui_uses_every_local_service_and_lets_nobody_sign_up(machine, address):
    def call(path, body, *options):
        machine.write("body.json", json.dumps(body))
        data = "-H 'Content-Type: application/json' -d @body.json" if body else ""
        return machine.sh(f"curl -sS {data} {' '.join(options)} 127.0.0.1:50300/api/v1/{path}")

    stranger = {"name": "x", "email": "x@example.org", "password": "a long password"}
    assert call("auths/signup", stranger, "-o /dev/null -w %{http_code}") == "403"
    owner = {"email": "owner@paddock.invalid", "password": machine.secret("open-webui", "WEBUI_ADMIN_PASSWORD")}
    key = f"--fail-with-body -H 'Authorization: Bearer {json.loads(call('auths/signin', owner))['token']}'"
    call("audio/speech", {"input": "The quick brown fox.", "voice": "alloy"}, key, "-o said.mp3")
    assert "brown fox" in call("audio/transcriptions", None, key, "-F 'file=@said.mp3;type=audio/mpeg'").lower()
    note = {"name": "note", "content": "Paris is the capital of France.", "collection_name": "notes"}
    call("retrieval/process/text", note, key)
    question = {"collection_names": ["notes"], "query": "What is the capital of France?"}
    assert json.loads(call("retrieval/query/collection", question, key))["documents"] == [[note["content"]]]
    log = machine.journal()
    assert [name for name in ("embedding", "rerank") if f"call grant.open-webui.{name} 200" not in log] == []
    machine.sh("paddock audit open-webui; paddock audit paddock-publish; rm body.json said.mp3")
