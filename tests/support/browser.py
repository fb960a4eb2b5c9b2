"""A real browser on a test host, and how it uses an assistant's web chat. Screenshots go to .lab/screenshots."""

import contextlib

from lab.common import STATE
from playwright.sync_api import expect, sync_playwright

from tests.support import mock_network

_CHROMIUM = "chromium --headless --no-sandbox --remote-debugging-port=7222 --user-data-dir=/root/chromium"
_NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_MILLISECONDS = 120_000


@contextlib.contextmanager
def chromium(machine):
    mock_network.install(machine, "chromium", "fonts-dejavu-core")
    with (
        machine.foreign_server(7222, *_CHROMIUM.split(), _NO_OTHER_HOST),
        machine.tunnel(7222) as url,
        sync_playwright() as driver,
    ):
        yield driver.chromium.connect_over_cdp(url)


@contextlib.contextmanager
def new_page(browser, name):
    with browser.new_context(viewport={"width": 1200, "height": 750}) as context:
        context.set_default_timeout(_MILLISECONDS)
        page = context.new_page()
        try:
            yield page
        finally:
            page.screenshot(path=STATE / f"screenshots/{name}.png")


def log_in(page, password, user=""):
    page.locator("input[type=password]").fill(password)
    if user:
        page.locator("input[type=text], input[name=username], #u").first.fill(user)
    page.locator("input[type=password]").press("Enter")


def chat(page):
    page.locator("textarea").first.fill("SAY:inthebrowser")
    page.locator("textarea").first.press("Enter")
    expect(page.get_by_text("said inthebrowser").filter(visible=True).first).to_be_visible(timeout=_MILLISECONDS)
