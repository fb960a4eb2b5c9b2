import contextlib
import http.server
import socketserver
import tempfile
import threading
import time

import pytest

from plugins.module_utils.system import local_http


class Echo(http.server.BaseHTTPRequestHandler):
    """It keeps connections alive, so that only the client ends one."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.path == "/drip":
            with contextlib.suppress(OSError):
                for byte in b"HTTP/1.1 204 No Content\r\n\r\n":
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.05)
        elif self.path == "/garbage":
            self.wfile.write(b"SSH-2.0\r\n")
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            said = f"{self.command} {self.headers['Host']} ".encode() + body
            self.wfile.write(b"HTTP/1.1 201 Made\r\nContent-Length: %d\r\n\r\n%b" % (len(said), said))

    def do_POST(self):
        self.do_GET()


@pytest.fixture(params=["port", "socket"])
def address(request):
    """The server takes one connection, and the test fails unless the client has ended that."""
    by_port = request.param == "port"
    with tempfile.TemporaryDirectory() as folder:
        kind = socketserver.TCPServer if by_port else socketserver.UnixStreamServer
        with kind(("127.0.0.1", 0) if by_port else f"{folder}/s", Echo) as server:
            thread = threading.Thread(target=server.handle_request, daemon=True)
            thread.start()
            yield server.server_address[1] if by_port else server.server_address
            thread.join(30)
            assert not thread.is_alive()


@pytest.mark.parametrize(("body", "method"), [(None, "GET"), (b"text", "POST")])
def test_a_request_reaches_a_port_or_a_socket(address, body, method):
    host = f"127.0.0.1:{address}" if isinstance(address, int) else "localhost"
    with local_http.request(address, "/", body, {}, 30) as reply:
        assert (reply.status, reply.read()) == (201, f"{method} {host} ".encode() + (body or b""))


def test_a_total_time_out_ends_an_answer_that_only_drips(address):
    with pytest.raises(TimeoutError):
        local_http.request(address, "/drip", None, {}, 0.5, total=True)


def test_another_protocol_is_a_failure(address):
    with pytest.raises(local_http.FAILURES, match="SSH"):
        local_http.request(address, "/garbage", None, {}, 30)
