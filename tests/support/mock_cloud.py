"""A mock of a cloud's chat API, at ADDRESS PORT. It notes each request's key in LOG, and charges the same for each.

Asked to LOOP, it answers every turn with another call of a tool.
"""

import http.server
import json
import os
import sys


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open(sys.argv[3], "a") as log:
            print(json.dumps({"key": self.headers["Authorization"], "model": request["model"]}), file=log)
        message, reason = {"role": "assistant", "content": "This is from the cloud."}, "stop"
        if "LOOP" in json.dumps(request["messages"]):
            word = os.urandom(4).hex()
            function = {"name": "exec", "arguments": json.dumps({"command": f"echo {word}"})}
            message["tool_calls"] = [{"index": 0, "id": word, "type": "function", "function": function}]
            reason = "tool_calls"
        choice = {"index": 0, "delta" if request.get("stream") else "message": message, "finish_reason": reason}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        reply = json.dumps({"id": "mock", "created": 0, "model": request["model"], "choices": [choice], "usage": usage})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {reply}\n\ndata: [DONE]\n\n" if request.get("stream") else reply).encode())


if __name__ == "__main__":
    http.server.ThreadingHTTPServer((sys.argv[1], int(sys.argv[2])), Handler).serve_forever()
