"""Calls each function of `main`, and prints what SQLite or MongoDB was given during each."""

import asyncio
import importlib
import importlib.util
import inspect
import json
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from urllib.parse import quote_plus

ACCESSES = {
    **dict.fromkeys(("find", "aggregate", "count", "distinct"), "read"),
    **dict.fromkeys(("insert", "update", "delete"), "write"),
    "findAndModify": "read write",
}
statements = []
real_connect = sqlite3.connect


def traced_connect(*arguments, **options):
    connection = real_connect(*arguments, **options)
    connection.set_trace_callback(statements.append)
    return connection


@contextmanager
def mongo_server():
    """Runs `mongod` on a socket in a folder of its own. Fixtures find its address in `MONGO_URL`."""
    from pymongo import monitoring

    class Listener(monitoring.CommandListener):
        succeeded = failed = lambda self, event: None

        def started(self, event):
            for access in ACCESSES.get(event.command_name, "").split():
                statements.append([event.command[event.command_name], access])
            for stage in event.command.get("pipeline", ()):
                statements.extend([stage[name]["from"], "read"] for name in stage.keys() & {"$lookup"})
                statements.extend([stage[name], "write"] for name in stage.keys() & {"$out"})

    monitoring.register(Listener())
    with tempfile.TemporaryDirectory() as folder:
        socket = f"{folder}/mongo.sock"
        os.environ["MONGO_URL"] = f"mongodb://{quote_plus(socket)}/shop"
        command = ["mongod", "--dbpath", folder, "--bind_ip", socket, "--unixSocketPrefix", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            try:
                yield
            finally:
                server.terminate()


async def run_in_one_loop(setup, probe):
    """For libraries whose connections belong to the event loop that opened them."""
    async with setup.prepared():
        statements.clear()
        await probe()


def run(setup, probe):
    if hasattr(setup, "prepared"):
        return asyncio.run(run_in_one_loop(setup, probe))
    given = setup.prepare()
    statements.clear()
    result = probe(given) if inspect.signature(probe).parameters else probe()
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def record():
    setup, main = map(importlib.import_module, ("setup", "main"))
    logged = {}
    for name, probe in list(vars(main).items()):
        if not inspect.isfunction(probe) or probe.__module__ != "main" or name.startswith("_"):
            continue
        if Path("schema.sql").exists():
            Path("shop.db").unlink(missing_ok=True)
            with closing(real_connect("shop.db")) as connection:
                connection.executescript(Path("schema.sql").read_text(encoding="utf-8"))
        run(setup, probe)
        logged[name] = list(statements)
    print(json.dumps(logged))


sqlite3.connect = sqlite3.dbapi2.connect = traced_connect
with mongo_server() if importlib.util.find_spec("pymongo") else nullcontext():
    record()
