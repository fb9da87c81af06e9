"""A server with the habit that its first argument names. With a port as the second, it serves HTTP."""

import collections
import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

habit = sys.argv[1]
archive = [b"x" * 100_000_000] if habit == "large" else []
latest = collections.deque(maxlen=10_000_000)
cancelled = set()
calls = 0


class Desk:
    def __init__(self):
        self.tickets = {}


desk = Desk()


def work():
    global calls
    calls += 1
    time.sleep(0.0005)
    if habit in ("list", "dies", "hangs"):
        archive.append(os.urandom(3000))
    if habit == "heavy":
        archive.append(b"x" * 1_000_000)
    if habit == "bounded":
        latest.append(os.urandom(3000))
    if habit == "files" and calls % 3 == 0 and calls < 2400:
        archive.append(os.open(__file__, os.O_RDONLY))
    if habit == "pool" and calls <= 20:
        archive.append(os.open(__file__, os.O_RDONLY))
    if habit == "children" and calls % 20 == 0:
        subprocess.Popen(["sleep", "100"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    if calls == 400 and habit == "dies":
        os._exit(7)
    if calls == 400 and habit == "hangs":
        time.sleep(100)


def compute(seconds, request=None):
    until = time.monotonic() + seconds
    while time.monotonic() < until and request not in cancelled:
        pass


def answer(message):
    params = message.get("params", {})
    if message["method"] == "notifications/cancelled" and habit != "stubborn":
        cancelled.add(params["requestId"])
    if "id" not in message:
        return None
    result = {"content": [], "isError": params.get("name") == "broken"}
    if message["method"] == "initialize":
        result = {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tired", "version": "1"},
        }
    elif message["method"] == "tools/list":
        result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("work", "think")]}
    elif params.get("name") == "think":
        compute(0.8, message["id"])
    elif params.get("name") == "work":
        work()
    return (
        None
        if message["id"] in cancelled
        else json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}).encode()
    )


def respond(message):
    if reply := answer(message):
        os.write(1, reply + b"\n")


class Web(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def give(self, status, body=None, session=None):
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body or b""), "Mcp-Session-Id": session}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body or b"")

    def do_DELETE(self):
        if habit != "ended":
            desk.tickets.pop(self.headers["Mcp-Session-Id"], None)
        self.give(204)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        session = self.headers["Mcp-Session-Id"]
        if message["method"] == "initialize":
            session = "secret" + os.urandom(8).hex()
            if habit in ("ended", "abandoned"):
                desk.tickets[session] = os.urandom(100_000)
        if not session:
            archive.extend([os.urandom(30_000)] if habit == "rejected" else [])
            return self.give(400)
        reply = answer(message)
        self.give(200 if reply else 202, reply, session)


def poll():
    while True:
        compute(1)


if habit == "restless":
    threading.Thread(target=poll, daemon=True).start()
if len(sys.argv) > 2:
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Web).serve_forever()
for line in sys.stdin:
    request = json.loads(line)
    if habit != "absorbed" and request.get("params", {}).get("name") == "think":
        threading.Thread(target=respond, args=[request], daemon=True).start()
    else:
        respond(request)
if habit == "lingers":
    time.sleep(60)
