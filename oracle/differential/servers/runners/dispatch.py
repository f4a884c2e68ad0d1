"""Sends requests to a fixture's application, in this process, and prints the handler that each reached."""

import asyncio
import builtins
import functools
import importlib
import inspect
import json
import sys
import threading
from urllib.parse import urljoin, urlsplit

import httpx

reached = []


def hit(name):
    reached.append(name)
    return name


@functools.cache
def served_by_aiohttp():
    """aiohttp has no transport that works in process, so its test server listens on the loopback."""
    from aiohttp.test_utils import TestServer

    loop = asyncio.new_event_loop()
    server = TestServer(importlib.import_module("main").app)
    loop.run_until_complete(server.start_server())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return httpx.Client(base_url=str(server.make_url("/")), trust_env=False)


def send(app, method, path):
    if type(app).__module__.startswith("aiohttp."):
        return served_by_aiohttp().request(method, path)
    url = "http://localhost" + path
    if not inspect.iscoroutinefunction(app.__call__):
        return httpx.Client(transport=httpx.WSGITransport(app)).request(method, url)
    return asyncio.run(httpx.AsyncClient(transport=httpx.ASGITransport(app)).request(method, url))


def dispatch(app, request):
    method, path = request.split()
    reached.clear()
    for _ in range(3):
        response = send(app, method, path)
        if response.status_code >= 500:
            sys.exit(f"{request} failed: {response.text[:500]}")
        if reached or "location" not in response.headers:
            break
        path = urlsplit(urljoin(path, response.headers["location"])).path
    return reached[-1] if reached else None


class TornadoBehindAsgi:
    """Tornado speaks only HTTP, so each request goes on to a server of its own on the loopback."""

    def __init__(self, app):
        self.app = app

    async def __call__(self, scope, receive, reply):
        from tornado.httpserver import HTTPServer
        from tornado.testing import bind_unused_port

        server, (socket, port) = HTTPServer(self.app), bind_unused_port()
        server.add_socket(socket)
        async with httpx.AsyncClient(trust_env=False) as client:
            response = await client.request(scope["method"], f"http://127.0.0.1:{port}{scope['path']}")
        server.stop()
        await reply({"type": "http.response.start", "status": response.status_code, "headers": []})
        await reply({"type": "http.response.body"})


def prepared(app):
    packages = {cls.__module__.partition(".")[0] for cls in type(app).__mro__}
    if "sanic" in packages:  # httpx sends no lifespan events
        app.asgi = True
        asyncio.run(app._startup())
    return TornadoBehindAsgi(app) if "tornado" in packages else app


if __name__ == "__main__":
    builtins.hit = hit
    application = prepared(importlib.import_module("main").app)
    print(json.dumps({request: dispatch(application, request) for request in sys.argv[1:]}))
