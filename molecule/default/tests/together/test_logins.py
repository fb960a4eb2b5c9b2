"""Every API and interface wants its token from the first visitor on, and `url` tells it."""

import json
import shlex

import pytest

from tests.support.together import REAL

BEARER = {
    "hermes": (8642, "/v1/models", "API_SERVER_KEY"),
    "nanobot": (8900, "/v1/models", "NANOBOT_API_TOKEN"),
    "librefang": (4545, "/api/agents", "LIBREFANG_API_KEY"),
    "zeroclaw": (42617, "/api/status", "ZEROCLAW_TOKEN"),
    "ironclaw": (8080, "/v1/models", "IRONCLAW_REBORN_WEBUI_TOKEN"),
}
# Where to log in, a page that is closed until then, and the variable.
PASSWORD = {
    "hermes": ("9119/auth/password-login", "9119/api/config", "HERMES_DASHBOARD_BASIC_AUTH_PASSWORD"),
    "librefang": ("4545/api/auth/dashboard-login", "4545/api/config", "LIBREFANG_DASHBOARD_PASS"),
    "moltis": ("13131/api/auth/login", "13131/api/config", "MOLTIS_PASSWORD"),
    "picoclaw": ("18800/api/auth/login", "18800/api/config", "PICOCLAW_UI_PASSWORD"),
}


def status(machine, *arguments):
    return int(machine.sh(f"curl -s -o /dev/null -w %{{http_code}} {shlex.join(arguments)}"))


@pytest.mark.parametrize("name", [name for name in BEARER if name in REAL])
def test_an_api_wants_its_token(full, name):
    port, path, variable = BEARER[name]
    assert full.status(f"127.0.0.1:{port}{path}") == 401
    assert status(full, "-H", f"Authorization: Bearer {full.secret(name, variable)}", f"127.0.0.1:{port}{path}") == 200


@pytest.mark.parametrize("name", [name for name in PASSWORD if name in REAL])
def test_an_interface_wants_its_password(full, name):
    login, closed, variable = PASSWORD[name]
    assert full.status(f"127.0.0.1:{closed}") == 401
    for password, expected in (("not-the-password", 401), (full.secret(name, variable), 200)):
        body = json.dumps({"provider": "basic", "username": "owner", "password": password})
        assert status(full, "-H", "content-type: application/json", "-d", body, f"127.0.0.1:{login}") == expected


def test_the_bridge_wants_its_token(full):
    socket = json.loads(full.sh("tools-bridge-ctl url --json"))["addresses"][0]["url"].removeprefix("unix:")
    assert "Send the token" in full.sh(f"curl -sS -d {{}} --unix-socket {socket} localhost/mcp")


def test_zeroclaws_pairing_codes_are_for_its_owner_alone(full):
    for path in ("admin/paircode", "pair/code", "admin/reload/more"):
        assert full.status(f"127.0.0.1:42617/{path}") == 403
    assert full.status("127.0.0.1:42617/admin/reload") in (200, 405)  # The real one takes only POST.
    full.sh("zeroclaw-ctl exec -- curl -fsS 127.0.0.1:42617/admin/paircode")


def test_url_gives_the_addresses_and_the_tunnel_and_keeps_the_secret_until_asked(full):
    shown = full.sh("hermes-ctl url")
    assert "http://127.0.0.1:9119/\n  Log in as owner." in shown
    assert f"ssh -N -L 8642:127.0.0.1:8642 -L 9119:127.0.0.1:9119 ai@{full.name}" in shown
    key = full.secret("hermes", "API_SERVER_KEY")
    assert key not in shown + full.sh("hermes-ctl url --json")
    assert key in full.sh("hermes-ctl url --reveal")
    assert "http://127.0.0.1:50080/v1" in full.sh("local-llm-ggml-ctl url")


def test_librefang_commits_no_key_and_its_command_line_works(full):
    key = full.secret("librefang", "LIBREFANG_API_KEY")
    assert full.run(f"grep -rl {key} .local/sandbox/librefang/.librefang").rc == 1
    assert json.loads(full.sh("librefang-ctl exec message main SAY:cli --json"))["response"] == "said cli"
