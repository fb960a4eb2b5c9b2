"""Real clients that know of no proxy, before servers on a network that the tests make."""

import json
import subprocess

import pytest

from tests.support import mock_network
from tests.support.background import eventually
from tests.support.machine import ON_BOTH
from tests.support.mock_network import PRIVATE, PUBLIC

NO_PROXY = "unset HTTP_PROXY HTTPS_PROXY http_proxy https_proxy NODE_USE_ENV_PROXY; "
_SOCKET = """import aiohttp, asyncio, sys
async def main():
    async with aiohttp.ClientSession() as session, session.ws_connect(sys.argv[1]) as socket:
        print(await socket.receive_str())
asyncio.run(main())"""
_SSH = "ssh -i key -p 2222 -o StrictHostKeyChecking=accept-new"
CLIENTS = {
    "git": f"cd $(mktemp -d); cp ~/key .; git -c core.sshCommand='{_SSH}' clone root@HOST:/root/mock/repo r; cat r/a",
    "websocket": f"/usr/bin/python3 -c '{_SOCKET}' wss://HOST/echo",
    "static": "busybox wget -qO- http://HOST/",
    "node": """node -e 'fetch("https://HOST/").then(r => r.text()).then(console.log)'""",
}
_REPOSITORY = """
cd /root/mock; rm -rf repo key key.pub; git init -q repo; echo the mock answers > repo/a; git -C repo add a
git -C repo -c user.name=mock -c user.email=mock@public.test commit -qm a; ssh-keygen -q -t ed25519 -N '' -f key
"""
_NAME_SERVER = "import socket; s = socket.socket(type=2); s.bind(('', 53))\nwhile 1: print(s.recv(512), flush=True)"


def deploy(machine, **variables):
    machine.probe(network="allowlist", toolbox=[], **variables)


@pytest.fixture(scope="module")
def host(machine, request):
    if any("test_java" in item.name for item in request.session.items):
        mock_network.install(machine, "default-jdk-headless")
    mock_network.install(machine, "python3-aiohttp", "python3-aiosmtpd", "busybox-static", "git")
    deploy(machine)
    with mock_network.mock_network(machine, "mock_chat.py"):
        machine.as_root(_REPOSITORY)
        options = "-f /dev/null -p 2222 -o AuthorizedKeysFile=/root/mock/key.pub -o PidFile=none -o UsePAM=yes"
        mock_network.start(machine, "ssh", f"/usr/sbin/sshd -D {options}")
        machine.write(".local/sandbox/probe/key", machine.as_root("cat /root/mock/key") + "\n")
        machine.sh("chmod 600 .local/sandbox/probe/key")
        yield machine
        machine.sh("paddock purge --yes probe")
        assert not machine.sh("find .config/paddock -name 'probe*'")


def reaches(host, client, name):
    return "the mock answers" in host.inside(NO_PROXY + CLIENTS[client].replace("HOST", name)).stdout


@ON_BOTH
@pytest.mark.parametrize("profile", ["strict", "relaxed"])
def test_each_client_reaches_an_allowed_name_and_no_other(host, profile):
    deploy(host, allowed_domains=["public.test"], profile=profile)
    clients = [client for client in CLIENTS if (client, profile) != ("node", "strict")]
    assert {client: reaches(host, client, "public.test") for client in clients} == dict.fromkeys(clients, True)
    assert [client for client in clients if reaches(host, client, "chat.test")] == []
    assert host.inside("node -p 6*7").stdout == "42\n"
    (audited,) = json.loads(host.sh("paddock audit --json probe"))["services"]
    checks = {check["check"]: check["verdict"] for check in audited["checks"]}
    assert (checks["changing the network's rules"], checks["names, and connections on any port"]) == ("closed", "works")
    assert checks["write-execute memory"] == ("closed" if profile == "strict" else "chosen")
    assert "not permitted" in host.inside("/usr/sbin/nft flush ruleset").stderr


def test_an_entry_with_ports_opens_only_those_and_a_refusal_is_a_reset(host):
    deploy(host, allowed_domains=["public.test:2222,443", f"{PRIVATE}:80"])
    assert [reaches(host, client, "public.test") for client in ("git", "node", "static")] == [True, True, False]
    assert [reaches(host, client, PRIVATE) for client in ("git", "static")] == [False, True]
    assert "reset by peer" in host.inside(f"{NO_PROXY} curl -sS public.test").stderr


def test_no_question_leaves_for_a_name_that_is_not_allowed(host):
    host.write("/root/mock/names.py", _NAME_SERVER, "root")
    mock_network.start(host, "names", "sh -c 'python3 names.py > questions'")
    before = host.as_root("cat /etc/resolv.conf")
    try:
        host.as_root(f"echo nameserver {PUBLIC} > /etc/resolv.conf")
        deploy(host, allowed_domains=["permitted.test"])
        tries = f"busybox nslookup hidden.test {PUBLIC}; curl -m 1 hidden.test; curl -m 1 permitted.test"
        assert "192.88.99." in host.inside(NO_PROXY + tries).stdout
        eventually(lambda: "permitted" in host.as_root("cat /root/mock/questions"))
        assert "hidden" not in host.as_root("cat /root/mock/questions")
    finally:
        host.write("/etc/resolv.conf", before + "\n", "root")
        deploy(host)


def test_allow_and_deny_act_at_once_outlast_a_run_and_a_denial_wins(host):
    deploy(host, allowed_domains=["public.test"], denied_domains=["a.wild.test"])
    before = host.pids(["probe", "paddock-egress"])
    line = host.sh("paddock allow probe chat.test '*.wild.test'").splitlines()[-1]
    assert line == 'probe_allowed_domains: ["*.wild.test", "chat.test", "public.test"]'
    assert [reaches(host, "static", name) for name in ("chat.test", "a.wild.test")] == [True, False]
    assert "a denial wins" in host.run("paddock allow probe a.wild.test").stderr
    held = host.ssh("ai", ".local/bin/probe-ctl exec -- busybox nc public.test 2222")
    with subprocess.Popen(held, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as connection:
        assert connection.stdout.readline().startswith(b"SSH-2.0")
        assert host.sh("paddock deny probe public.test").endswith('_denied_domains: ["a.wild.test", "public.test"]')
        connection.wait(60)
    deploy(host, allowed_domains=["public.test"])
    assert [reaches(host, "static", name) for name in ("chat.test", "public.test")] == [True, False]
    host.sh("paddock deny --forget probe public.test; paddock allow --forget probe chat.test '*.wild.test'")
    assert [reaches(host, "static", name) for name in ("chat.test", "public.test")] == [False, True]
    assert host.pids(["probe", "paddock-egress"]) == before
    host.inside("""curl -s -d '{"prompt": "Once", "max_tokens": 1}' 127.0.0.1:50080/v1/completions""")

    def events():
        found = json.loads(host.sh("paddock activity --json probe"))["events"]
        return {(event["kind"], event["detail"].partition(",")[0]) for event in found}

    wanted = {("start", ""), ("call", "chat (HTTP 200"), ("destination", "chat.test:80")}
    wanted |= {("refusal", "public.test:80 (denied)"), ("refusal", "chat.test:80 (not listed)")}
    eventually(lambda: wanted <= events())


@pytest.mark.thorough
def test_java_trusts_an_authority_that_the_host_trusts(host):
    deploy(host, allowed_domains=["public.test"], profile="relaxed")
    source = 'new java.net.URL("https://public.test/").openStream().transferTo(System.out);'
    program = f"class A {{ public static void main(String[] a) throws Exception {{ {source} }} }}"
    assert "the mock answers" in host.inside(f"echo '{program}' > /tmp/A.java; java /tmp/A.java").stdout


def test_the_toolbox_is_there_and_read_only(host):
    deploy(host)
    tools = "node npx python3 pip uv uvx git ssh curl jq rg"
    (place,) = set(host.inside(f'for tool in {tools}; do dirname "$(command -v $tool)"; done').stdout.splitlines())
    assert "Read-only" in host.inside(f"touch '{place}/new'").stderr
    assert host.inside("pip --version && npx --version && uvx --version").returncode == 0
