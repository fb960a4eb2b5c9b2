#!/usr/bin/python3
"""A scripted stand-in for the multi-account signal-cli daemon, which has no accounts without Signal's servers.

It refuses what the real one does, in its words: the tests put the same requests to both. Like the real one, it
reads an attachment from any path that it is given. Its own methods are standIn.deliver and standIn.calls.
"""

import contextlib
import json
import os
import re
import socketserver
import sys
import time

METHODS_OF_AN_ACCOUNT = "send sendTyping sendReaction sendReceipt getAttachment listContacts updateConfiguration"
LINK = "sgnl://linkdevice?uuid=stand-in&pub_key=stand-in"


class RefusalError(Exception):
    pass


class Daemon(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path, accounts):
        super().__init__(path, Handler)
        self.accounts, self.calls, self.subscribers, self.registering = list(accounts), [], [], set()
        self.attachments = {}

    def call(self, method, params, handler):
        if method in METHODS_OF_AN_ACCOUNT.split():
            return self.of_an_account(method, params)
        if method == "standIn.deliver":
            for attachment in params["envelope"].get("dataMessage", {}).get("attachments", []):
                self.attachments[attachment["id"]] = attachment.pop("data")
            for subscriber in self.subscribers:
                with contextlib.suppress(OSError, ValueError):
                    subscriber.write({"method": "receive", "params": {"subscription": 0, "result": params}})
            return {}
        if method == "subscribeReceive":
            self.subscribers.append(handler)
            return 0
        if method in ("startLink", "finishLink", "register", "verify"):
            return self.enrol(method, params)
        accounts = [{"number": number} for number in self.accounts]
        plain = {"version": {"version": "stand-in"}, "listAccounts": accounts, "standIn.calls": self.calls}
        if method not in plain:
            raise RefusalError(-32601, "Method not implemented")
        return plain[method]

    def of_an_account(self, method, params):
        if "account" not in params and len(self.accounts) != 1:
            raise RefusalError(-32602, "Method requires valid account parameter")
        if params.setdefault("account", self.accounts[:1] and self.accounts[0]) not in self.accounts:
            raise RefusalError(-32602, "Specified account does not exist")
        if method.startswith("send") and not params.get("recipient"):
            raise RefusalError(-1, "No recipients given")
        for attachment in params.get("attachment", params.get("attachments", [])):
            if not (re.match(r"data:.+;base64,.", attachment) or os.path.isfile(attachment)):
                raise RefusalError(-1, f"{attachment} (No such file or directory)")
        self.calls.append({"method": method, "timestamp": time.time_ns() // 1000, **params})
        if method == "getAttachment":
            return {"data": self.attachments[params["id"]]}
        return {"timestamp": self.calls[-1]["timestamp"], "results": [{"type": "SUCCESS"}]}

    def enrol(self, method, params):
        if method == "startLink":
            return {"deviceLinkUri": LINK}
        if method == "finishLink":
            if params.get("deviceLinkUri") != LINK:
                raise RefusalError(-1, "Unknown device link uri.")
            self.accounts.append("+15555550150")
            return {"number": self.accounts[-1]}
        if method == "register":
            if not params.get("captcha"):
                raise RefusalError(-1, "Captcha required for verification, use --captcha CAPTCHA")
            self.registering.add(params["account"])
        elif params["account"] in self.registering and params["verificationCode"].replace("-", "") == "123456":
            self.accounts.append(params["account"])
        else:
            raise RefusalError(-3, "Verify error")
        return {}


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            request = json.loads(line)
            try:
                if request.get("jsonrpc") != "2.0":
                    raise RefusalError(-32600, "only jsonrpc version 2.0 is supported")
                reply = {"result": self.server.call(request["method"], request.get("params") or {}, self)}
            except RefusalError as refusal:
                reply = {"error": {"code": refusal.args[0], "message": refusal.args[1], "data": None}}
            self.write({"id": request.get("id"), **reply})

    def write(self, message):
        self.wfile.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


if __name__ == "__main__":
    Daemon(sys.argv[sys.argv.index("--socket") + 1], os.environ.get("STAND_IN_ACCOUNTS", "").split()).serve_forever()
