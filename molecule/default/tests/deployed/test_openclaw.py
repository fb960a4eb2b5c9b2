"""The real OpenClaw, from npm. Its first model is the scripted stand-in, and it falls back to the real one."""

import contextlib
import json
import shlex
from urllib.parse import urlsplit

import pytest
from lab.common import ROOT, run

from tests.support import browser, mock_network
from tests.support.background import eventually
from tests.support.chats import BY_URL, PEOPLE, SECRET, TIME_SERVER, channel, has_said, say, sent, token
from tests.support.machine import ON_DEBIAN_13
from tests.support.scripted import ask, await_reply, call, calls, deliver, shell
from tests.support.together import FRIEND, STRANGER

# Installing and starting it takes minutes.
pytestmark = [ON_DEBIAN_13, pytest.mark.thorough]

NAME, ACCOUNT = "openclaw", "+15555550108"
KINDS = ("telegram", "discord", "slack", "matrix")
INSTRUCTIONS = "Call the owner ${HOME}-ship."
SETTINGS = {
    "paddock_apis": {"scripted": {"url": "http://127.0.0.1:7312/v1", "models": {"chat": {"context": 65536}}}},
    "openclaw_chat_models": ["scripted/chat", "local-chat"],
    "openclaw_network": "none",
    "openclaw_max_tokens": 24,
    "openclaw_instructions": INSTRUCTIONS,
    # The small model reads slowly, so the prompt is kept short, as OpenClaw's page says.
    "openclaw_config": {
        "agents": {"defaults": {"skipBootstrap": True}},
        "skills": {"allowBundled": ["none"]},
        "tools": {"allow": ["exec", "paddock__*"], "toolSearch": False},
    },
}
_SERVE = "from chat import *; http.server.ThreadingHTTPServer(('127.0.0.1', 7312), Handler).serve_forever()"


@pytest.fixture(scope="module")
def host(machine):
    try:
        machine.deploy(SETTINGS, roles=[NAME])
        yield machine
    finally:
        machine.run(f"paddock purge --yes {NAME}")
        machine.deploy()


@contextlib.contextmanager
def scripted_model(host):
    host.as_root("rm -rf /root/scripted; mkdir /root/scripted")
    host.write("/root/scripted/chat.py", (ROOT / "tests/support/stand_in_chat.py").read_text(), "root")
    with host.foreign_server(7312, "env", "-C", "/root/scripted", "python3", "-c", _SERVE):
        yield


def prompts(host):
    return host.as_root("cat /root/scripted/requests.jsonl")


def hidden(tool, **arguments):
    """By default, the model reaches most of OpenClaw's tools through this one."""
    return call("tool_call", id=tool, args=arguments)


def activity(host):
    events = json.loads(host.sh(f"paddock activity --json {NAME}"))["events"]
    return {(event["kind"], event["detail"]) for event in events}


def test_it_calls_its_shell_and_the_bridge_with_the_owners_instructions(host):
    host.write("agent-shared/note", "from the owner")
    with scripted_model(host):
        assert "from the owner" in shell(host, NAME, "cat ~/agent-shared/note; rm ~/agent-shared/note")
        assert "384" in ask(host, NAME, call("embed", texts=["Paris"]))
    assert INSTRUCTIONS in prompts(host)


def test_its_api_wants_the_token_that_url_shows(host):
    bearer = shlex.quote(f"Authorization: Bearer {host.secret(NAME, 'OPENCLAW_GATEWAY_TOKEN')}")
    assert [host.status(f"127.0.0.1:18789{path}") for path in ("/", "/v1/models")] == [200, 401]
    assert '"openclaw"' in host.sh(f"curl -fsS -H {bearer} 127.0.0.1:18789/v1/models")


def test_it_answers_through_the_real_model(host):
    assert "Paris" in host.sh(f"paddock ask --timeout 900 {NAME} 'What is the capital of France?'")


def test_it_passes_the_audit(host):
    host.sh(f"paddock audit {NAME}")


def test_its_web_chat_answers_in_a_browser(host):
    with scripted_model(host), browser.chromium(host) as chromium, browser.new_page(chromium, NAME) as page:
        page.goto("http://127.0.0.1:18789/")
        browser.log_in(page, host.secret(NAME, "OPENCLAW_GATEWAY_TOKEN"))
        browser.chat(page)


class TestWithEverythingThatAnOwnerCanGiveIt:
    """It has its usual prompt and tools. The chat services are mocks, and Signal's daemon is a stand-in."""

    @pytest.fixture(scope="class")
    @classmethod
    def wired(cls, host, tmp_path_factory):
        skill = tmp_path_factory.mktemp("skills") / "invoices"
        skill.mkdir()
        (skill / "SKILL.md").write_text("---\nname: invoices\ndescription: Files the quarterly paperwork.\n---\nAdd.\n")
        mock_network.install(host, "python3-aiohttp", "python3-aiosmtpd")
        host.write("/srv/stand-in-signal", (ROOT / "tests/support/stand_in_signal.py").read_text(), "root")
        host.as_root("chmod 755 /srv/stand-in-signal")
        wanted = SETTINGS | {
            "signal_cli_binary": "/srv/stand-in-signal",
            "signal_cli_java_binary": "/usr/bin/true",
            "signal_cli_network": "none",
            "signal_cli_env": {"STAND_IN_ACCOUNTS": ACCOUNT},
            "openclaw_signal_account": ACCOUNT,
            "openclaw_signal_senders": [FRIEND],
            "openclaw_network": "allowlist",
            "openclaw_allowed_domains": ["public.test", urlsplit(run("npm", "config", "get", "registry")).hostname],
            "openclaw_python_packages": [TIME_SERVER],
            "openclaw_chat_models": ["scripted/chat"],
            "openclaw_config": {},
            "openclaw_channels": {kind: channel(NAME, kind) for kind in KINDS},
            "openclaw_mcp_servers": {"clock": {"command": ["python", "-m", "mcp_server_time"]}, **BY_URL},
            "openclaw_skills": [str(skill)],
            "openclaw_schedules": {"tick": {"cron": "* * * * *", "prompt": "SAY:ontime"}},
        }
        try:
            # What needs a route is done while it is stopped, so that it calls no real chat service.
            host.deploy(wanted | {"openclaw_state": "stopped"}, roles=["signal_cli", NAME])
            (fetch_plugins,) = json.loads(host.sh(f"cat .local/state/paddock/services/{NAME}/runnable.json"))["setup"]
            host.sh(f"openclaw-ctl exec -- {shlex.join(fetch_plugins)}")
            with scripted_model(host), mock_network.mock_network(host, "mock_chat.py"):
                host.deploy(wanted, roles=["signal_cli", NAME])
                yield host
                host.sh("openclaw-ctl stop")
        finally:
            host.deploy(SETTINGS, roles=[NAME])
            host.run("paddock purge --yes signal-cli")
            host.as_root("rm /srv/stand-in-signal")
        eventually(lambda: "ontime" not in host.sh("openclaw-ctl exec cron list --json"))

    @pytest.mark.parametrize("kind", KINDS)
    def test_a_listed_sender_is_answered_and_a_stranger_is_not(self, wired, kind):
        say(wired, NAME, kind, PEOPLE[kind][1], "SAY:stranger")
        say(wired, NAME, kind, PEOPLE[kind][0], "SAY:hello")
        eventually(lambda: has_said(wired, NAME, kind, "hello"), 120)
        assert {to for to, _text in sent(wired, NAME, kind)} == {PEOPLE[kind][0]}
        assert "SAY:stranger" not in prompts(wired)
        eventually(lambda: {("message in", kind), ("message out", kind)} <= activity(wired))

    def test_on_signal_too(self, wired):
        deliver(wired, ACCOUNT, STRANGER, "SAY:stranger")
        deliver(wired, ACCOUNT, FRIEND, "SAY:friend")
        assert await_reply(wired, ACCOUNT, "said friend")["recipient"] == [FRIEND]
        deliver(wired, ACCOUNT, ACCOUNT, "SAY:self", to=ACCOUNT)
        assert await_reply(wired, ACCOUNT, "said self")["recipient"] == [ACCOUNT]
        assert STRANGER not in json.dumps(calls(wired, ACCOUNT))

    def test_the_tokens_of_telegram_and_matrix_stay_outside(self, wired):
        inside = wired.sh("openclaw-ctl exec -- sh -c 'env; cat .openclaw/openclaw.json /etc/paddock/*.json'")
        assert [kind for kind in KINDS if token(NAME, kind) in inside] == ["discord", "slack"]
        assert SECRET not in wired.journal()

    def test_it_calls_mcp_servers_by_command_and_by_url(self, wired):
        assert "+09:00" in ask(wired, NAME, hidden("clock__get_current_time", timezone="Asia/Tokyo"))
        assert "called with no key" in ask(wired, NAME, hidden("open__openfact"))
        assert "called with Bearer the secret" in ask(wired, NAME, hidden("shut__shutfact"))
        wired.sh("openclaw-ctl status --strict")

    def test_its_tools_reach_an_allowed_site_and_no_other(self, wired):
        assert "the mock answers" in shell(wired, NAME, "curl -sS https://public.test")
        assert "the mock answers" in ask(wired, NAME, hidden("web_fetch", url="https://public.test"))
        assert "403" in shell(wired, NAME, "curl -sS https://other.test")

    def test_the_model_is_told_the_skill(self, wired):
        assert ask(wired, NAME, "SAY:anything") == "said anything"
        assert "quarterly paperwork" in prompts(wired)

    def test_a_schedule_reports_to_the_first_channel(self, wired):
        eventually(lambda: has_said(wired, NAME, "telegram", "ontime"), 180)
