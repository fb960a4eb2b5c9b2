import socket
import struct

import pytest

from plugins.module_utils.deploy.membership import Membership
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.description import Port
from plugins.module_utils.model.host import Host, Member
from plugins.module_utils.render import switchboard
from plugins.module_utils.service import ports
from tests.support import services


@pytest.fixture
def connection():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as client,
        listener.accept()[0] as accepted,
    ):
        yield listener, client, accepted


def published(number, layout):
    return services.wired(services.assistant(ports={"api": Port(number, "bot_port")}), layout)[0]


def on_the_switchboard(number, layout, address="127.0.0.1"):
    layout.switchboard_config.parent.mkdir(parents=True)
    layout.switchboard_config.write_text(f"frontend host.chat\n  bind {address}:{number}\n")
    return switchboard.runnable("haproxy")


def of_the_pool(number, layout):
    return on_the_switchboard(number, layout, address="")


@pytest.mark.parametrize("holder", [published, on_the_switchboard, of_the_pool])
def test_a_port_that_stays_lent_is_named(holder, connection, layout):
    number = connection[1].getsockname()[1]
    with pytest.raises(PaddockError, match=f"Port {number} is lent to another program's connection"):
        ports.await_free(holder(number, layout), layout, patience=0)


def test_a_lent_port_is_waited_for(connection, layout, monkeypatch):
    client, waits = connection[1], []
    service = published(client.getsockname()[1], layout)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    monkeypatch.setattr(ports.time, "sleep", lambda _: waits.append(client.close()))
    ports.await_free(service, layout)
    assert waits


def test_neither_a_listener_nor_what_it_leaves_behind_is_waited_for(connection, layout, monkeypatch):
    listener, client, accepted = connection
    service = published(listener.getsockname()[1], layout)
    monkeypatch.setattr(ports.time, "sleep", lambda _: pytest.fail("it waited"))
    ports.await_free(service, layout)
    for end in (listener, accepted, client):
        end.close()
    ports.await_free(service, layout)


def test_a_listener_on_the_pools_port_is_refused_unless_it_is_the_pools_own(connection, layout):
    number, membership = connection[0].getsockname()[1], Membership(Host("desk"), [], [], layout)
    membership.own = Member("192.0.2.9", number, "")
    of_the_pool(number, layout)
    membership.refuse_taken_port()
    for line in (f"bind 127.0.0.1:{number}", f"server other 192.0.2.1:{number} ssl"):
        layout.switchboard_config.write_text(f"  {line}\n")
        with pytest.raises(PaddockError, match=f"paddock_pool_port is {number}, where another program"):
            membership.refuse_taken_port()
