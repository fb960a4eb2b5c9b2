"""Each real assistant's web chat, in a real browser on the host. The model is a scripted stand-in.

Screenshots go to .lab/screenshots.
"""

import json

import pytest
from lab.common import STATE
from playwright.sync_api import expect, sync_playwright

from tests.support import mock_network
from tests.support.background import eventually
from tests.support.machine import ON_DEBIAN_12

pytestmark = ON_DEBIAN_12

_CHROMIUM = "chromium --headless --no-sandbox --remote-debugging-port=7222 --user-data-dir=/root/chromium"
_NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_MILLISECONDS = 120_000


@pytest.fixture(scope="module")
def browser(full):
    mock_network.install(full, "chromium", "fonts-dejavu-core")
    with (
        full.foreign_server(7222, *_CHROMIUM.split(), _NO_OTHER_HOST),
        full.tunnel(7222) as url,
        sync_playwright() as driver,
    ):
        yield driver.chromium.connect_over_cdp(url)


@pytest.fixture
def page(browser, request):
    with browser.new_context(viewport={"width": 1200, "height": 750}) as context:
        context.set_default_timeout(_MILLISECONDS)
        page = context.new_page()
        yield page
        page.screenshot(path=STATE / f"screenshots/{request.node.originalname}.png")


def secret(machine, name, what):
    addresses = json.loads(machine.sh(f"{name}-ctl url --reveal --json"))["addresses"]
    return next(row["secret"] for row in addresses if row["what"] == what)


def log_in(page, password, user=""):
    page.locator("input[type=password]").fill(password)
    if user:
        page.locator("input[type=text], input[name=username], #u").first.fill(user)
    page.locator("input[type=password]").press("Enter")


def chat(page):
    page.locator("textarea").first.fill("SAY:inthebrowser")
    page.locator("textarea").first.press("Enter")
    expect(page.get_by_text("said inthebrowser").first).to_be_visible(timeout=_MILLISECONDS)


def test_nanobot(full, page):
    page.goto("http://127.0.0.1:8765/")
    log_in(page, secret(full, "nanobot", "OpenAI-style API"))
    chat(page)


def test_librefang(full, page):
    page.goto("http://127.0.0.1:4545/dashboard/chat")
    log_in(page, secret(full, "librefang", "Dashboard"), "owner")
    chat(page)


@pytest.fixture(params=["relaxed", pytest.param("strict", marks=pytest.mark.thorough)])
def profile(full, deployment, request):
    """Under strict, the Chat tab's Node has no JIT."""
    if request.param == "relaxed":
        yield
        return
    only = deployment | {"paddock_services": ["hermes"]}
    full.deploy(only | {"hermes_profile": "strict"})
    yield
    full.deploy(only)


def test_hermes(full, profile, page):
    """Its chat is a terminal that is drawn on a canvas, so what it shows is read from its WebSocket."""
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(str(frame))))

    def shows(text):
        page.wait_for_timeout(100)
        return text in "".join(frames)

    page.goto("http://127.0.0.1:9119/chat")
    log_in(page, secret(full, "hermes", "Dashboard"), "owner")
    eventually(lambda: shows("Available"), 120)
    page.locator(".xterm-helper-textarea").press_sequentially("SAY:inthebrowser", delay=30)
    # An Enter that comes while it is busy counts as part of a paste.
    eventually(
        lambda: page.locator(".xterm-helper-textarea").press("Enter", delay=1000) or shows("said inthebrowser"), 120
    )
