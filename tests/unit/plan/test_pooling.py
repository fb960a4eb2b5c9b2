import dataclasses
import random

import pytest

from plugins.module_utils.deploy.host_settings import merged_host
from plugins.module_utils.deploy.request import Request
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.description import Need
from plugins.module_utils.model.host import Backup, Host, Member, Pool, Served
from plugins.module_utils.plan import checks, egress, grants, hostwide, pooling
from plugins.module_utils.render import job_units, switchboard
from plugins.module_utils.system.info import System
from tests.support.services import assistant, server
from tests.support.texts import SYNTAX


def member(model="a", context=8192, slots=1, capability="chat", **more):
    served = Served("llm", 50080, model, ["/health"], {"model": "m", "context": context, "slots": slots}, **more)
    return Member("192.0.2.1", 50443, "", {capability: served})


def host(models=None, **members):
    return Host("desk", pool=Pool("main", members=members, models=models or {}))


def used(settings, services=None, *, afresh=False, own=None):
    """The hosts behind chat, and the context that holders are told of."""
    services = services or [assistant()]
    settings = pooling.choose(settings, services, afresh=afresh)
    everything = [*services, *pooling.virtual(settings, services)]
    checks.check_services(everything)
    provider = grants.providers(everything)["chat"]
    pool_view = pooling.PoolView(settings, own or Member("192.0.2.9", 50443, ""))
    return sorted(pool_view.servers("chat", provider)), provider.offer.facts["context"]


def test_only_servers_of_one_model_share_a_pool_and_the_most_slots_win():
    assert used(host(a=member(), b=member(context=4096), c=member("other"))) == (["a", "b"], 4096)
    assert used(host(a=member(), b=member(), c=member("other", slots=3))) == (["c"], 8192)


def test_a_host_keeps_its_model_until_it_is_gone_or_chosen_again():
    settings = host({"chat": "a"}, a=member(), c=member("other", slots=3))
    assert used(settings)[0] == ["a"]
    assert used(settings, afresh=True)[0] == ["c"]
    assert used(host({"chat": "a"}, c=member("other")))[0] == ["c"]


def test_a_server_with_too_little_context_is_left_out_or_named():
    assert used(host(a=member(), small=member(context=2048))) == (["a"], 8192)
    with pytest.raises(PaddockError, match="llm_context on the hosts of the pool is 2048"):
        used(host(small=member(context=2048)))


def test_a_hosts_own_server_decides_the_model():
    assert used(host(a=member(), c=member("other")), [server(), assistant()], own=member())[0] == ["a", "desk"]
    assert used(host(c=member("other")), [server(), assistant()], own=member())[0] == []


def test_a_servers_key_is_added_only_on_the_way_to_that_server():
    pool_view = pooling.PoolView(host(a=member()), member())
    config = switchboard.render([server(), assistant()], {"chat": "key"}, egress.Policy("", 0, []), pool_view)
    assert [part.split("\n")[0] for part in config.split("\nfrontend ") if "Authorization" in part] == ["paddock.pool"]


@pytest.mark.parametrize(("address", "everywhere"), [("192.0.2.9", ""), ("2001:db8::9", "::")])
def test_the_switchboards_ports_are_read_back_from_its_config(address, everywhere):
    other, own = dataclasses.replace(member(), authority="a PEM"), dataclasses.replace(member(), address=address)
    config = switchboard.render([server()], {}, egress.Policy("", 0, []), pooling.PoolView(host(a=other), own))
    assert switchboard.bound_in(config) == [("127.0.0.1", 50080), (everywhere, 50443)]


def test_another_model_of_embeddings_needs_consent_even_after_a_gap():
    services = [assistant(needs={"embedding": Need("e", optional=True)})]
    during = pooling.choose(host({"embedding": "a"}), services, afresh=False)
    after = host(during.pool.models, a=member("other", capability="embedding", exact=True))
    with pytest.raises(PaddockError, match="paddock_replan"):
        pooling.choose(after, services, afresh=False)
    assert pooling.choose(after, services, afresh=True).pool.models == {"embedding": "other"}


def test_a_member_cannot_offer_what_is_not_inference():
    settings = pooling.choose(host(a=member(capability="postgresql")), [], afresh=False)
    assert pooling.virtual(settings, []) == []


def test_a_member_that_was_not_heard_from_stays_and_one_that_left_the_inventory_goes():
    stored = host({"chat": "a"}, silent=member(), gone=member(), heard=member())
    found = merged_host(Request(host=host(silent=None, heard=member("b"), new=None), complete=True), stored).pool
    assert (found.known, found.models) == ({"heard": member("b"), "silent": member()}, {"chat": "a"})


def with_served(**changes):
    found = member()
    found.serves["chat"] = dataclasses.replace(found.serves["chat"], **changes)
    return host(a=found)


@pytest.mark.parametrize(
    "settings",
    [
        lambda text: host(**{f"a{text}": member()}),
        lambda text: host(a=dataclasses.replace(member(), address=f"::1{text}")),
        lambda text: with_served(model=f"a{text}"),
        lambda text: with_served(routes=[f"/a{text}"]),
        lambda text: dataclasses.replace(host(a=member()), backup=Backup("/b", "p", schedule=f"a{text}")),
    ],
)
def test_no_text_adds_a_line_or_a_word_to_the_switchboard_or_a_line_to_a_unit(settings):
    def shape(found):
        hostwide.check(found)
        found = pooling.choose(found, [assistant()], afresh=False)
        services = [assistant(), *pooling.virtual(found, [assistant()])]
        config = switchboard.render(
            services, {}, egress.Policy("", 0, []), pooling.PoolView(found, Member("::1", 1, ""))
        )
        return len(config.split()), len("".join(job_units.render(found, System(), metrics=True).values()).splitlines())

    plain, chance, accepted = shape(settings("")), random.Random(7), 0
    for _ in range(200):
        try:
            found = shape(settings("".join(chance.choices(SYNTAX, k=chance.randint(1, 3)))))
        except PaddockError:
            continue
        accepted += 1
        assert found == plain
    assert 0 < accepted < 200
