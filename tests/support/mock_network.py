"""A network of the test's own, behind a test host that has no other route meanwhile."""

import contextlib
import json
from pathlib import Path

from tests.support.background import eventually

# An address for documentation, which is not private. The host has the one before it.
PUBLIC, PRIVATE, OWN = "203.0.113.2", "10.77.0.2", "203.0.113.1"
_UP = f"""
cd /root/mock; : > requests.jsonl
for name in trusted untrusted; do
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=$name \
    -addext subjectAltName=DNS:public.test -keyout $name.key -out $name.crt 2>/dev/null
done
install -m 644 trusted.crt /usr/local/share/ca-certificates/mock.crt; update-ca-certificates
cp /etc/hosts hosts; ip route show default > route; ip route flush exact 0/0
cat >> /etc/hosts <<END
{PUBLIC} public.test wild.test a.wild.test notwild.test other.test corporate.test
{PRIVATE} nas.test
{OWN} own.test
127.0.0.1 loop.test
END
ip netns add mock; ip link add mock type veth peer name far netns mock
ip address add {OWN}/24 dev mock; ip address add 10.77.0.1/24 dev mock; ip link set mock up
for address in {PUBLIC} {PRIVATE}; do ip -n mock address add $address/24 dev far; done
ip -n mock link set far up; ip -n mock link set lo up
systemd-run --collect --unit=mock-far --same-dir ip netns exec mock python3 mock_internet.py
systemd-run --collect --unit=mock-near --same-dir python3 mock_internet.py
"""
_DOWN = """
cd /root/mock; systemctl stop mock-far mock-near; ip link delete mock; ip netns delete mock
cat hosts > /etc/hosts; if test -s route; then ip route add $(cat route); fi
rm /usr/local/share/ca-certificates/mock.crt; update-ca-certificates
"""


@contextlib.contextmanager
def mock_network(machine):
    """The same servers listen on the host itself, so that a refusal there is the proxy's doing."""
    machine.as_root("mkdir -p /root/mock")
    machine.write("/root/mock/mock_internet.py", Path(__file__).with_name("mock_internet.py").read_text(), "root")
    try:
        machine.as_root(_UP)
        eventually(
            lambda: {machine.status(name) for name in ("public.test", "nas.test", "own.test", "loop.test")} == {200}
        )
        yield
    finally:
        machine.as_root(_DOWN)


def requests_seen(machine):
    return [json.loads(line) for line in machine.as_root("cat /root/mock/requests.jsonl").splitlines()]
