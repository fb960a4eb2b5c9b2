from plugins.module_utils.model.mounts import Mount
from plugins.module_utils.render import units
from plugins.module_utils.system.info import System
from tests.support.services import assistant, wired
from tests.support.texts import awkward


def render(layout, system=None, **changes):
    return units.render(wired(assistant(**changes), layout)[0], layout, system or System())


def test_no_value_of_the_users_is_in_a_unit(layout):
    texts = awkward(1, 50)
    values = {f"V{number}": text for number, text in enumerate(texts)}
    assert render(layout, env=values, secrets={"S": texts[-1]}, extra_args=texts) == render(layout)


def test_a_percent_sign_in_a_path_is_no_specifier(layout):
    assert units.binds([Mount(f"{layout.home}/100%h", True)], layout) == [("BindPaths", '"-%h/100%%h"')]


def test_under_apparmor_a_unit_keeps_its_filters_and_asks_for_no_namespace(layout):
    for text in render(layout, System(unit_namespaces=False)).values():
        assert ("SystemCallFilter=" in text) == ("[Service]" in text)
        assert not [word for word in ("Private", "Protect", "Bind", "Capability") if word in text]


def test_a_service_on_the_hosts_network_has_no_socket_unit(layout):
    assert list(render(layout, network="host")) == ["bot.service"]
    assert list(render(layout)) == ["bot.service", "bot-port-8900.socket", "bot-port-8900.service"]
