"""Libraries whose guards let an anonymous request through if an option says so."""

from __future__ import annotations

from seamline.domain.guards import Role
from seamline.domain.values import FALSE, TRUE, Cause, Const, Record, Unknown, Value, is_nothing, literals
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("python")
OPTIONAL, UNDECIDED = "<optional authentication>", "<authentication by an option that is not known>"
library.role(Role.READS, OPTIONAL)
_SCHEMES = (
    "OAuth2PasswordBearer", "OAuth2AuthorizationCodeBearer", "OAuth2", "OpenIdConnect", "HTTPBasic", "HTTPBearer",
    "HTTPDigest", "APIKeyHeader", "APIKeyCookie", "APIKeyQuery",
)  # fmt: skip
# The option, and the value of it that makes the credential optional.
_OPTIONS = {
    **{f"fastapi.security.{name}": ("auto_error", FALSE) for name in _SCHEMES},
    "flask_jwt_extended.jwt_required": ("optional", TRUE),
    "flask_jwt_extended.verify_jwt_in_request": ("optional", TRUE),
    "fastapi_users.FastAPIUsers.current_user": ("optional", TRUE),
    "express-jwt": ("credentialsRequired", FALSE),
    "express-jwt.expressjwt": ("credentialsRequired", FALSE),
    "express-oauth2-jwt-bearer.auth": ("authRequired", FALSE),
    "koa-jwt": ("passthrough", TRUE),
}
_WITH_UNLESS = ("express-jwt", "express-jwt.expressjwt", "koa-jwt")
library.role(Role.DEMANDS, *_OPTIONS)
library.alias("fastapi.security", *(f"fastapi.security.{name}" for name in ("http", "oauth2", "api_key")))


def _made(call: Call, path: str) -> Unknown:
    """As the result of any call with no model, so that it still wraps what it is handed."""
    return Unknown(f"the result of `{call.name}`", cause=Cause.UNMODELLED_CALL, at=call.at, library=path)


@library.function(*_OPTIONS)
def by_option(call: Call) -> Value:
    name, optional = _OPTIONS[call.path]
    tables = [one.fields for one in call.arguments if type(one) is Record]
    given = next((table[name] for table in tables if name in table), call.keyword(name))
    if call.path.startswith("flask_jwt_extended") and call.arguments:
        given = call.argument(0)
        if call.name == "jwt_required" and type(given) is not Const:  # the older form, which is the decorator itself
            return call.run.give_up(_made(call, call.path), call.arguments, {})
    is_required = is_nothing(given) or (type(given) is Const and given.value != optional.value and not given.setting)
    if is_required and call.path in _WITH_UNLESS:
        call.run.escape(*call.arguments)
        return call.make(call.path)
    return _made(call, call.path if is_required else f"{OPTIONAL if given == optional else UNDECIDED}.{call.name}")


@library.method(_WITH_UNLESS, "unless")
def unless(call: Call) -> Value:
    """Which requests it exempts is not read."""
    return _made(call, f"{UNDECIDED}.{call.handle.kind.rpartition('.')[2]}")


@library.function("passport.authenticate")
def authenticate(call: Call) -> Value:
    """The strategy `session` only restores a user, `anonymous` admits anyone, and a callback decides for itself."""
    strategies = literals(call.argument(0))
    is_required = (
        strategies and {"session", "anonymous"}.isdisjoint(strategies) and not call.run.is_callable(call.arguments[-1])
    )
    call.run.escape(*call.arguments)
    return _made(call, call.path if is_required else f"{OPTIONAL}.{call.name}")
