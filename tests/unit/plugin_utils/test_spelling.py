"""Paddock lives in inventories that it does not own."""

import pytest

from plugins.module_utils.errors import PaddockError
from tests.support.inventory import read

ROLES = ["local_llm", "local_speech_to_text", "hermes", "postgresql", "monitoring"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("hermes_prot", "hermes_port"),
        ("hermes_ports", "hermes_port"),
        ("hermes-port", "hermes_port"),
        ("Hermes_Port", "hermes_port"),
        ("hemres_port", "hermes_port"),
        ("hermes_alowed_domain", "hermes_allowed_domains"),
        ("local_speach_to_text_port", "local_speech_to_text_port"),
        ("postgresql_prot", "postgresql_port"),
        ("host_pakages", "host_packages"),
        ("padock_user", "paddock_user"),
    ],
)
def test_a_plain_misspelling_is_refused(tmp_path, typed, meant):
    with pytest.raises(PaddockError) as refusal:
        read(tmp_path, f"{typed}: 1").choose(ROLES)
    assert str(refusal.value) == f"{typed} is not a variable that Paddock knows. Did you mean {meant}?"


@pytest.mark.parametrize(
    "name",
    [
        *("postgres_port", "postgres_version", "postgresql_users", "postgresql_host", "postgresql9_port"),
        *("monitoring_enabled", "monitoring_role", "hermes_home", "hermes2_port", "_hermes_port"),
        *("local_lb_port", "local_lvm_device", "host_name", "post_packages", "ghost_packages", "nanobot_prot"),
    ],
)
def test_somebody_elses_variable_is_left_alone(tmp_path, name):
    assert list(read(tmp_path, f"{name}: 1").choose(ROLES)) == ROLES


def test_a_registered_result_is_no_setting(tmp_path):
    assert list(read(tmp_path, "paddock_result: {changed: false}").choose(ROLES)) == ROLES


def test_all_are_named_at_once_with_those_of_a_role_that_would_be_implied(tmp_path):
    names = ["hermes_prot", "local_llm_contxt", "paddock_colour", "tools_bridge_prot"]
    with pytest.raises(PaddockError) as refusal:
        read(tmp_path, "".join(f"{name}: 1\n" for name in names)).describe(["local_llm", "hermes"])
    assert [line.split()[0] for line in str(refusal.value).splitlines()] == names
