"""The routers that FastAPI Users makes. It serves them itself, so they take requests and have no handler."""

from seamline.base.anchors import Clue
from seamline.domain.facts import Path
from seamline.domain.values import Value
from seamline.libraries.servers.fastapi import API_ROUTE, ROUTER, starlette_pattern
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.library import Library

USERS = "fastapi_users.FastAPIUsers"
_OAUTH = ("GET /authorize", "GET /callback")
_ROUTES = {
    "get_auth_router": ("POST /login", "POST /logout"),
    "get_register_router": ("POST /register",),
    "get_reset_password_router": ("POST /forgot-password", "POST /reset-password"),
    "get_verify_router": ("POST /request-verify-token", "POST /verify"),
    "get_oauth_router": _OAUTH,
    "get_oauth_associate_router": _OAUTH,
    "get_users_router": ("GET /me", "PATCH /me", "GET /{id}", "PATCH /{id}", "DELETE /{id}"),
}

library = Library("python", server_words=tuple(_ROUTES))


@library.function(USERS)
def users(call: Call) -> Value:
    return call.make(USERS)


@library.method(USERS, *_ROUTES)
def router(call: Call) -> Value:
    made = call.make(ROUTER)
    for method, path in map(str.split, _ROUTES[call.name]):
        own = Path(starlette_pattern(path), (Clue(f"`{call.name}` adds `{path}`", call.at),))
        routers.add_route(call, made, (method,), [own], None, matching=API_ROUTE)
    return made
