"""Mock servers for a network that a test makes: a web server with and without TLS, and a corporate proxy.

Each request is noted in requests.jsonl. None of them ever connects beyond this machine.
"""

import base64
import contextlib
import http.server
import json
import socket
import socketserver
import ssl
import threading

PROXY_LOGIN = "ai:p@ss word"


class Web(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.note()
        self.reply(200, "the mock answers")

    do_POST = do_TRACE = do_GET  # noqa: N815

    def note(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        with open("requests.jsonl", "a") as log:
            print(json.dumps({"port": self.server.server_port, "path": self.path, "headers": headers}), file=log)

    def reply(self, status, text):
        self.send_response_only(status)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text.encode())


class Proxy(Web):
    def admitted(self):
        self.note()
        if self.headers["Proxy-Authorization"] == f"Basic {base64.b64encode(PROXY_LOGIN.encode()).decode()}":
            return True
        self.reply(407, "")
        return False

    def do_GET(self):
        if self.admitted():
            self.reply(200, "the corporate proxy answers")

    def do_CONNECT(self):
        if self.admitted():
            with socket.create_connection(("127.0.0.1", 443)) as web:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=copy, args=(self.connection, web), daemon=True).start()
                copy(web, self.connection)


def copy(source, target):
    with contextlib.suppress(OSError):
        while chunk := source.recv(65536):
            target.sendall(chunk)


class Server(http.server.ThreadingHTTPServer):
    def server_bind(self):
        """Without the look-up of its own name."""
        socketserver.TCPServer.server_bind(self)
        self.server_port = self.server_address[1]


if __name__ == "__main__":
    servers = [Server(("0.0.0.0", port), kind) for port, kind in ((80, Web), (443, Web), (444, Web), (3128, Proxy))]
    for server, name in zip(servers[1:3], ("trusted", "untrusted"), strict=True):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{name}.crt", f"{name}.key")
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    for server in servers:
        threading.Thread(target=server.serve_forever).start()
