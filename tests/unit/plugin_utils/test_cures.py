"""Each cure that a refusal offers is applied as it is worded, and is seen to work."""

import re

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.plan import checks
from tests.support.inventory import describe

ROLES = ("local_llm", "nanobot", "hermes")


def accepted(folder, text):
    services = describe(folder, text, ROLES)
    checks.check_services(services, from_roles=True)
    return {service.role: service for service in services if not service.part_of}


def refusal(folder, text):
    with pytest.raises(PaddockError) as caught:
        accepted(folder, text)
    return str(caught.value)


def test_the_context_that_is_suggested_suits_every_assistant(tmp_path):
    (least,) = re.findall(r"Set it to (\d+) or more", refusal(tmp_path, "local_llm_context: 8192"))
    assert (least, bool(accepted(tmp_path, f"local_llm_context: {least}"))) == ("64000", True)


def cured(written, message):
    """Do to a value what the message says."""
    if "{{" in written and (offered := re.search("write that as (.*}})", message)):
        return f'"{offered[1].replace("...", written[3:-3])}"'
    if "!unsafe" in message:
        written = written.removeprefix("!unsafe ")
    assert "it in quotes" in message
    return written if written.startswith('"') else f"'{written}'"


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("true", "true"),
        ("[a, b]", "[a, b]"),
        ('{"a": 1}', '{"a": 1}'),
        ('!unsafe "0123\\n"', "0123\n"),
        ('"{{ 1 == 1 }}"', "true"),
        ('"{{ 1 / 4 }}"', "0.25"),
        ('"{{ [1, 2] }}"', "[1, 2]"),
        ('"{{ dict(a=1) }}"', '{"a": 1}'),
    ],
)
def test_a_value_that_is_not_text(tmp_path, written, value):
    mended = cured(written, refusal(tmp_path, f"nanobot_env:\n  A: {written}"))
    assert accepted(tmp_path, f"nanobot_env:\n  A: {mended}")["nanobot"].env == {"A": value}


@pytest.mark.parametrize("written", ["2026-01-02", "\"{{ '2026-01-02' | to_datetime('%Y-%m-%d') }}\""])
def test_a_date_in_a_config(tmp_path, written):
    mended = cured(written, refusal(tmp_path, f"nanobot_config:\n  a: {written}"))
    assert accepted(tmp_path, f"nanobot_config:\n  a: {mended}")["nanobot"].config.overrides["a"][:10] == "2026-01-02"


@pytest.mark.parametrize(
    ("template", "wrong", "pattern"),
    [
        ("{}: 8801", "nanobot_prot", r"Did you mean (\w+)"),
        ("nanobot_network: {}", "alowlist", r"Did you mean (\w+)"),
        ("nanobot_ui: {}", "perhaps", r"Write (\w+) or"),
        ("nanobot_env: {}", "[a]", r"like this: (.*)"),
        ("nanobot_extra_args: {}", "{a: b}", r"like this: (.*)"),
        ("nanobot_env: {{A: {}}}", "null", r'write ("") for'),
        ("nanobot_limits: {{memory: {}}}", "lots", r"Write it like (\w+)"),
        ("nanobot_limits: {{cpu: {}}}", "2", r"Write it like (\S+)"),
        ("paddock_allowed_hosts: ['{}']", "a b", r"like this: (.*)"),
        ("paddock_allowed_origins: ['{}']", "example.org", r"like (https\S+)"),
    ],
)
def test_a_value_that_a_message_shows(tmp_path, template, wrong, pattern):
    assert accepted(tmp_path, template.format(re.search(pattern, refusal(tmp_path, template.format(wrong)))[1]))


def test_start_timeout_reaches_every_service_of_a_role(tmp_path):
    found = describe(tmp_path, "{local_llm_side_model: /m.gguf, nanobot_start_timeout: 900}", ROLES)
    assert [(s.role, s.start_timeout) for s in found if s.role.startswith(ROLES)] == [
        *(("local_llm", 600), ("local_llm_side", 600), ("local_llm_extra", 600), ("nanobot", 900), ("hermes", 300))
    ]
