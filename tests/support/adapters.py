"""Run an audio adapter before a stand-in for its engine, and call it with OpenAI's client."""

import contextlib
import http.client
import http.server
import socketserver

import openai

from tests.support.background import serving


@contextlib.contextmanager
def before(stand_in, make):
    """Yield a client, which also has the `engine`, the `adapter` that `make` gives for its port, and `raw` requests."""
    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), stand_in)) as engine:
        adapter = make(engine.server_port)
        front = socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda connection, *_rest: adapter(connection))
        host, port = front.server_address
        direct = openai.DefaultHttpxClient(trust_env=False)
        client = openai.OpenAI(base_url=f"http://{host}:{port}/v1", api_key="local", max_retries=0, http_client=direct)

        def raw(method, path, body=None, headers=None):
            connection = http.client.HTTPConnection(host, port, timeout=30)
            connection.request(method, path, body, headers or {})
            return connection.getresponse()

        client.engine, client.adapter, client.raw = engine, adapter, raw
        with serving(front), client:
            yield client
