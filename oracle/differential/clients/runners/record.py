"""Calls each function of `main.py`, and prints the requests that it sent. Every connection goes to a server in here."""

import asyncio
import inspect
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

sent = []


class Recorder(BaseHTTPRequestHandler):
    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.record
        raise AttributeError(name)

    def record(self):
        path = self.path.partition("?")[0]
        sent.append(f"{self.command} //{self.headers['Host']}{'' if path == '/' else path}")
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else b"{}")


def divert_connections(address):
    connect = socket.socket.connect
    socket.getaddrinfo = lambda *_, **__: [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", address)]
    socket.socket.connect = lambda self, _: connect(self, address)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]


def record_probes():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    divert_connections(server.server_address)
    import main

    results = {}
    for name, probe in list(vars(main).items()):
        if inspect.isfunction(probe) and probe.__module__ == "main" and not name.startswith("_"):
            sent.clear()
            asyncio.run(probe()) if inspect.iscoroutinefunction(probe) else probe()
            results[name] = sorted(set(sent))
    return results


print(json.dumps(record_probes()))
