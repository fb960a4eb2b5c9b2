"""A run that is not complete changes only the host-wide settings that it mentions."""

import dataclasses
import functools
from pathlib import Path

import pytest
import yaml

from plugins.module_utils.deploy.host_settings import merged_host, merged_services
from plugins.module_utils.deploy.request import Request
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.description import Offer, Supply
from plugins.module_utils.model.host import Backup, Host, Pool
from plugins.module_utils.model.inference import Budget
from plugins.module_utils.model.network import Callers, Egress
from tests.support.stand_in_host import standalone

SPECS = yaml.safe_load((Path(__file__).parents[3] / "roles/service/meta/argument_specs.yml").read_text())
DEFAULTS = {
    name: option.get("default")
    for spec in SPECS["argument_specs"].values()
    for name, option in spec.get("options", {}).items()
}
HOST = Host("desk", 9, False, 30, Backup("/b", "p", {"A": "1"}, "daily", {"last": 2}, True), Pool("main"), 11400)
OF_HOST = {f"paddock_{name}": name for name in ("keep_releases", "watchdog", "watchdog_seconds", "models_port")}
OF_HOST |= {f"paddock_backup_{name}": f"backup.{name}" for name in vars(Backup())}
PARTS = {
    "supply": Supply("/models", "https://hub.example.org", "https://conda.example.org", {"A": "1"}),
    "budget": Budget(1, 2, {"0000:01:00.0": 3}),
    "visitors": Callers(["ai.example.org"], ["https://ai.example.org"]),
    "egress": Egress(proxy="http://proxy.example.org:3128"),
}
OF_SERVICES = {f"paddock_{name}": f"{part}.{name}" for part in ("supply", "budget") for name in vars(PARTS[part])}
OF_SERVICES |= {"paddock_allowed_hosts": "visitors.hosts", "paddock_allowed_origins": "visitors.origins"}
OF_SERVICES |= {"paddock_egress_proxy": "egress.proxy"}


def values(record, paths):
    return {variable: functools.reduce(getattr, path.split("."), record) for variable, path in paths.items()}


def concerned(name="web", **changes):
    """A service to which each of the variables applies."""
    return standalone(name, network="internet", offers={"chat": Offer("web", ["/"], api="chat")}, **changes)


def merged(service, *stored, **request):
    return merged_services(Request([service], Host(), **request), {other.name: other for other in stored})[0]


def test_the_roles_defaults_are_those_that_the_host_takes_for_unset():
    expected = {variable: DEFAULTS[variable] for variable in OF_HOST | OF_SERVICES} | {"paddock_reserve_mb": -1}
    assert values(Host(), OF_HOST) | values(concerned(), OF_SERVICES) == expected


@pytest.mark.parametrize("variable", OF_HOST)
def test_one_of_the_hosts_that_is_set_to_the_default_takes_effect_and_the_others_stay(variable):
    found = merged_host(Request(host=Host(), mentioned=[variable]), HOST)
    assert values(found, OF_HOST) == values(HOST, OF_HOST) | {variable: DEFAULTS[variable]}
    assert (found.name, found.pool) == (HOST.name, HOST.pool)


@pytest.mark.parametrize("name", ["web", "new"])
@pytest.mark.parametrize("variable", OF_SERVICES)
def test_one_in_a_description_that_is_set_to_the_default_takes_effect_and_the_others_stay(variable, name):
    stored, given = concerned(**PARTS), concerned(name)
    found = merged(given, stored, mentioned=[variable])
    assert values(found, OF_SERVICES) == values(stored, OF_SERVICES) | {variable: values(given, OF_SERVICES)[variable]}


def test_a_caller_that_does_not_say_what_it_mentions_changes_what_differs_from_the_default():
    found = merged_host(Request(host=Host(backup=Backup(schedule="weekly"))), HOST)
    assert found == dataclasses.replace(HOST, backup=dataclasses.replace(HOST.backup, schedule="weekly"))
    found = merged(concerned(supply=Supply("/other")), concerned(**PARTS))
    assert found.supply == dataclasses.replace(PARTS["supply"], models_dir="/other")


def test_a_complete_run_and_a_bare_description_are_the_whole_truth():
    assert merged_host(Request(host=Host(), complete=True), HOST) == Host()
    assert merged(concerned(), concerned(**PARTS), complete=True) == concerned()
    assert merged_services(Request([concerned()]), {"web": concerned(**PARTS)}) == [concerned()]


def test_a_value_comes_from_the_service_itself_or_else_from_one_to_which_it_applies():
    other = concerned("other", **PARTS | {"egress": Egress(["example.org"], proxy="http://proxy:1")})
    assert merged(concerned(), other, concerned(), mentioned=[]) == concerned()
    found = merged(concerned(), standalone(), concerned("gone", state="absent"), other, mentioned=[])
    assert (found.supply, found.visitors, found.egress) == (Supply(), other.visitors, Egress(proxy="http://proxy:1"))
    found = merged(standalone(), other, mentioned=[])
    assert (found.supply, found.visitors, found.egress) == (other.supply, Callers(), Egress())


def test_settings_are_checked_against_each_other_after_the_merge(host):
    scheduled = {"host": Host(backup=Backup(schedule="daily")), "mentioned": ["paddock_backup_schedule"]}
    with pytest.raises(PaddockError, match="paddock_backup_repository is not"):
        host.deploy(standalone(), **scheduled)
    service = standalone(network="internet", supply=PARTS["supply"], egress=PARTS["egress"])
    host.deploy(service, host=Host(backup=Backup("/b", "p")), complete=True)
    assert host.deploy(standalone(network="internet"), **scheduled)["steps"] == [
        "start paddock-backup.timer",
        "start paddock-backup-check.timer",
    ]
    assert (host.stored.host().backup, host.stored.description("web")) == (Backup("/b", "p", schedule="daily"), service)
    with pytest.raises(PaddockError, match="paddock_backup_password is empty"):
        host.deploy(standalone(), host=Host(), mentioned=["paddock_backup_password"])
