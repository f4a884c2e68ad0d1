"""Servers that are used as Express is: Polka, tinyhttp, restify, and routers in packages of their own."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.facts import Matching
from seamline.domain.values import RUNTIME, TRUE, Record, Value
from seamline.libraries.servers import express
from seamline.libraries.servers.fastify import fastify_patterns
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library
from seamline.rules.middleware import add_chain, add_middleware, guards_of

_RESTIFY = "restify.Server"
_RESTIFY_METHODS = {"del": "DELETE", "opts": "OPTIONS"}
_NEXT = 2

library = Library(
    "typescript",
    server_words=("polka", "@tinyhttp/app", "restify", "AsyncRouter", "ultimate-express"),
    routers=(_RESTIFY, "polka", "@tinyhttp/app.App"),
)
library.alias("express", "ultimate-express")
library.alias(express.ROUTER, "express-async-router.AsyncRouter", "@tinyhttp/app.Router", "@tinyhttp/router.Router")
_RESTIFY_MATCHING = Matching("restify", "specificity", "strict", head="never")


@library.function("polka", "@tinyhttp/app.App")
def create(call: Call) -> Value:
    app = call.make(express.APP)
    routers.serve(call, app, express.MATCHING)
    return app


@library.function("restify.createServer")
def create_restify(call: Call) -> Value:
    is_lenient = option(call, call.argument(0), "ignoreTrailingSlash") == TRUE
    server = call.make(_RESTIFY)
    routers.serve(call, server, replace(_RESTIFY_MATCHING, slashes="ignored" if is_lenient else "strict"))
    return server


@library.method(_RESTIFY, "get", "post", "put", "patch", "head", *_RESTIFY_METHODS)
def restify_route(call: Call) -> Value:
    given, methods = call.argument(0), (_RESTIFY_METHODS.get(call.name, call.name.upper()),)
    path = given.fields.get("path") or given.fields.get("url", RUNTIME) if type(given) is Record else given
    paths, stack = routers.paths(path, fastify_patterns), call.arguments[1:]
    add_chain(call, call.receiver, methods, paths, stack, next_position=_NEXT, matching=_RESTIFY_MATCHING)
    return RUNTIME


@library.method(_RESTIFY, "use", "pre")
def restify_middleware(call: Call) -> Value:
    """It runs before every route, whenever that is added."""
    add_middleware(call, call.receiver, guards_of(call.run, call.arguments, call.at), "router")
    return call.receiver
