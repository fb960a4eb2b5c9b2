"""Each real assistant's web chat, in a real browser on the host. The model is a scripted stand-in."""

import pytest

from tests.support.background import eventually
from tests.support.browser import chat, chromium, log_in, new_page
from tests.support.machine import ON_DEBIAN_12

pytestmark = ON_DEBIAN_12


@pytest.fixture(scope="module")
def browser(full):
    with chromium(full) as connected:
        yield connected


@pytest.fixture
def page(browser, request):
    with new_page(browser, request.node.originalname) as opened:
        yield opened


def test_nanobot(full, page):
    page.goto("http://127.0.0.1:8765/")
    log_in(page, full.secret("nanobot", "NANOBOT_API_TOKEN"))
    chat(page)


def test_librefang(full, page):
    page.goto("http://127.0.0.1:4545/dashboard/chat")
    log_in(page, full.secret("librefang", "LIBREFANG_DASHBOARD_PASS"), "owner")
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
    log_in(page, full.secret("hermes", "HERMES_DASHBOARD_BASIC_AUTH_PASSWORD"), "owner")
    eventually(lambda: shows("Available"), 120)
    page.locator(".xterm-helper-textarea").press_sequentially("SAY:inthebrowser", delay=30)
    # An Enter that comes while it is busy counts as part of a paste.
    eventually(
        lambda: page.locator(".xterm-helper-textarea").press("Enter", delay=1000) or shows("said inthebrowser"), 120
    )
