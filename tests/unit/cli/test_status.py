from plugins.module_utils.model.runnable import EGRESS, ROUTER, SWITCHBOARD
from tests.support.services import assistant, server


def test_paddocks_own_services_follow_the_others_in_the_order_of_their_names(host):
    host.deploy(server(), assistant(network="internet"))
    _header, *rows = host.paddock("status")[1].splitlines()
    assert [row.split()[0] for row in rows] == ["bot", "llm", EGRESS, ROUTER, SWITCHBOARD]
