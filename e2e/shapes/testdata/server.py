"""A server that is slower, larger and leaks if a file named "planted" is beside it."""

import json
import os
import sys
import time

planted = os.path.exists(os.path.join(os.path.dirname(__file__), "planted"))
retained = [b"x" * (30_000_000 if planted else 1)]
time.sleep(0.1 if planted else 0)
for message in map(json.loads, sys.stdin):
    result = {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "s", "version": "1"},
    }
    if message["method"] == "tools/list":
        result = {"tools": [{"name": "work", "inputSchema": {"type": "object"}}]}
    if message["method"] == "tools/call":
        time.sleep(0.001)
        if planted:
            retained.append(os.urandom(200_000))
        result = {"content": []}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
