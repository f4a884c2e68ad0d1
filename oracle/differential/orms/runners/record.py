"""Calls each function of `main`, and prints the SQL that SQLite was given during each."""

import asyncio
import importlib
import inspect
import json
import sqlite3
from contextlib import closing
from pathlib import Path

statements = []
real_connect = sqlite3.connect


def traced_connect(*arguments, **options):
    connection = real_connect(*arguments, **options)
    connection.set_trace_callback(statements.append)
    return connection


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
        given = setup.prepare()
        statements.clear()
        result = probe(given) if inspect.signature(probe).parameters else probe()
        if inspect.iscoroutine(result):
            asyncio.run(result)
        logged[name] = list(statements)
    print(json.dumps(logged))


sqlite3.connect = sqlite3.dbapi2.connect = traced_connect
record()
