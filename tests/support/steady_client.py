"""Ask for completions, one after another, until the file `stop` appears. Each is reported as a line of JSON.

The requests are too long for HAProxy to keep and send again, as an assistant's are.
"""

import json
import os
import sys
import time
import urllib.request

body = json.dumps({"prompt": "Once upon", "max_tokens": 4, "ignore_eos": True, "padding": "x" * 65536}).encode()
deadline = time.monotonic() + 600
while not os.path.exists(sys.argv[1]) and time.monotonic() < deadline:
    began = time.time()
    try:
        with urllib.request.urlopen("http://127.0.0.1:50080/v1/completions", body, timeout=90) as reply:
            failure = "" if json.load(reply)["usage"]["completion_tokens"] == 4 else "cut short"
    except (OSError, ValueError) as error:
        failure = repr(error)
    print(json.dumps({"began": began, "failure": failure}), flush=True)
    time.sleep(0.3)
