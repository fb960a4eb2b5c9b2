"""The generated policy, for the ranges that no test connects to, and the settings behind it."""

import ipaddress
import re

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model import places
from plugins.module_utils.plan import egress, limits
from plugins.module_utils.render import squid
from tests.support.inventory import describe

OWN = [ipaddress.ip_network("198.51.100.7/32"), ipaddress.ip_network("2001:db8:1::/64")]


def refused(address, *listed):
    rule = egress.Rule("bot", "ticket", "internet", networks=list(listed))
    config = squid.render(egress.Policy("127.89.0.1", 50099, [rule]), OWN, "revision")
    assert config.index("deny r0 !r0_declared r0_refused") < config.index("allow r0")
    networks = map(ipaddress.ip_network, re.findall(r"^acl r0_refused dst (\S+)$", config, re.MULTILINE))
    return any(ipaddress.ip_address(address) in network for network in networks)


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "127.255.0.1", "10.0.0.1", "172.31.255.255", "192.168.0.1", "169.254.169.254", "100.127.0.1"),
        *("224.0.0.251", "255.255.255.255", "198.51.100.7", "2001:db8:1::99"),
        *("::", "::1", "fd00::1", "fe80::1", "ff02::1", "2002:7f00:1::", "64:ff9b::10.0.0.1"),
    ],
)
def test_what_is_not_public_is_refused(address):
    assert refused(address)


@pytest.mark.parametrize(
    "address", ["172.32.0.1", "100.128.0.1", "198.51.100.8", "2001:db8:2::1", "64:ff9b::203.0.113.1"]
)
def test_its_public_neighbours_are_not(address):
    assert not refused(address)


def test_a_listed_address_opens_only_itself():
    listed = ("192.168.1.5/32", "fd00:1::/64")
    assert [refused(a, *listed) for a in ("192.168.1.5", "192.168.1.4", "fd00:1::9", "fd00:2::9")] == [False, True] * 2


def test_destinations_as_people_type_them():
    typed = ["https://Example.ORG/", "*.a.org", ".b.org", "bücher.de.", "192.168.1.5", "192.168.1.9/24", "[FD00::1]"]
    assert places.destinations(typed, "where") == (
        ["*.a.org", "*.b.org", "b.org", "example.org", "xn--bcher-kva.de"],
        ["192.168.1.0/24", "192.168.1.5/32", "fd00::1/128"],
    )


def test_an_assistant_has_the_internet_and_limits_by_default_and_inference_has_neither(tmp_path):
    found = {service.name: service for service in describe(tmp_path, "")}
    assert (found["nanobot"].network, found["local-llm-ggml"].network) == ("internet", "none")
    assert ("squid" in found["nanobot"].packages, found["local-llm-ggml"].limits) == (True, {})
    unit = dict(limits.for_unit(found["nanobot"].limits, 8))
    assert (unit["MemoryMax"], unit["CPUQuota"], unit["TasksMax"]) == ("50%", "600%", "1024")


def test_a_list_that_confines_nothing_is_pointed_out(tmp_path):
    for network, expected in (("internet", 1), ("allowlist", 0)):
        services = describe(tmp_path, f"nanobot_allowed_domains: [a.org]\nnanobot_network: {network}")
        assert len([note for service in services for note in egress.notes(service)]) == expected


API = "nanobot_apis: [cloud]\npaddock_apis:\n  cloud: "


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ("nanobot_allowed_domains: ['*']", "is not a destination"),
        ("nanobot_allowed_domains: ['*example.org']", "is not a destination"),
        ("nanobot_allowed_domains: [0.0.0.0/0]", "is not a destination"),
        ("nanobot_allowed_domains: ['example.org:80800']", "Ports go after a colon"),
        ("nanobot_allowed_domains: [https://example.org/page]", "no path"),
        ("nanobot_allowed_domains: [192.168.1.300]", "is not a destination"),
        ("nanobot_apis: [clout]\npaddock_apis: {cloud: {}}", "Did you mean cloud"),
        (API + "{url: https://a.org}", "paddock_apis: cloud: key has to be one line"),
        (API + "{url: a.org, key: hunter2}", "url is not a usable URL"),
        (API + "{url: 'https://me:hunter2@a.org', key: k}", "url is not a usable URL"),
        (API + '{url: https://a.org, key: "hunter2\\nX: 1"}', "one line of ASCII"),
        (API + "{url: https://a.org, key: hunter2}\nnanobot_network: host", "any account could spend the key"),
        ("paddock_egress_proxy: https://me:hunter2@proxy.example.org", "has to start with http://"),
        ("paddock_allowed_hosts: ['a.org:80']", "is not a host's name"),
        ("paddock_allowed_origins: [a.org]", "is not an origin"),
        ("nanobot_limits: {memroy: 1G}", "Did you mean memory"),
        ("nanobot_limits: {memory: 4096}", "Write it like 4G"),
        ("nanobot_port: 3128", "which Paddock uses in that sandbox"),
    ],
)
def test_a_mistake_names_the_variable_and_the_fix_and_no_secret(tmp_path, variables, message):
    with pytest.raises(PaddockError, match=message) as caught:
        describe(tmp_path, variables)
    assert "hunter2" not in str(caught.value)
