"""A server whose first argument selects a fault. If the second argument is a port, it serves HTTP."""

import collections
import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

mode = sys.argv[1]
archive = [b"x" * 100_000_000] if mode == "large" else []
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
    if mode in ("list", "dies", "hangs"):
        archive.append(os.urandom(3000))
    if mode == "fast-leak":
        archive.append(b"x" * 1_000_000)
    if mode == "bounded":
        latest.append(os.urandom(3000))
    if mode == "files" and calls % 3 == 0 and calls < 2400:
        archive.append(os.open(__file__, os.O_RDONLY))
    if mode == "pool" and calls <= 20:
        archive.append(os.open(__file__, os.O_RDONLY))
    if mode == "children" and calls % 20 == 0:
        subprocess.Popen(["sleep", "100"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    if calls == 400 and mode == "dies":
        os._exit(7)
    if calls == 400 and mode == "hangs":
        time.sleep(100)


def compute(seconds, request=None):
    until = time.monotonic() + seconds
    while time.monotonic() < until and request not in cancelled:
        pass


def answer(message):
    params = message.get("params", {})
    if message["method"] == "notifications/cancelled" and mode != "ignores-cancel":
        cancelled.add(params["requestId"])
    if "id" not in message:
        return None
    result = {"content": [], "isError": params.get("name") == "broken"}
    if message["method"] == "initialize":
        result = {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "faulty", "version": "1"},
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

    def send(self, status, body=None, session=None):
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body or b""), "Mcp-Session-Id": session}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body or b"")

    def do_DELETE(self):
        if mode != "ended":
            desk.tickets.pop(self.headers["Mcp-Session-Id"], None)
        self.send(204)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        session = self.headers["Mcp-Session-Id"]
        if message["method"] == "initialize":
            session = "secret" + os.urandom(8).hex()
            if mode in ("ended", "abandoned"):
                desk.tickets[session] = os.urandom(100_000)
        if not session:
            archive.extend([os.urandom(30_000)] if mode == "rejected" else [])
            return self.send(400)
        reply = answer(message)
        self.send(200 if reply else 202, reply, session)


def poll():
    while True:
        compute(1)


if mode == "busy-when-idle":
    threading.Thread(target=poll, daemon=True).start()
if len(sys.argv) > 2:
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Web).serve_forever()
for line in sys.stdin:
    request = json.loads(line)
    if mode != "blocking" and request.get("params", {}).get("name") == "think":
        threading.Thread(target=respond, args=[request], daemon=True).start()
    else:
        respond(request)
if mode == "lingers":
    time.sleep(60)
