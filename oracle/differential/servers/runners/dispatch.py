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


if __name__ == "__main__":
    builtins.hit = hit
    application = importlib.import_module("main").app
    print(json.dumps({request: dispatch(application, request) for request in sys.argv[1:]}))
