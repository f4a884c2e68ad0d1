"""What well-known functions do when a request has no credential. A library's guard that is not here is unknown."""

from __future__ import annotations

from seamline.domain.guards import Role
from seamline.rules.library import Library

library = Library("python")


def _each(module: str, names: str) -> list[str]:
    return [f"{module}.{name}" for name in names.split()]


library.role(
    Role.DEMANDS,
    *_each("flask_login", "login_required fresh_login_required"),
    *_each("flask_jwt_extended", "jwt_required verify_jwt_in_request"),
    *_each("flask_security", "auth_required login_required roles_required roles_accepted permissions_required"),
    *_each("flask_appbuilder", "has_access protect"),
    *_each("flask_appbuilder.security.decorators", "has_access has_access_api protect"),
    *_each("flask_httpauth", "HTTPBasicAuth HTTPTokenAuth HTTPDigestAuth MultiAuth"),
    "quart_auth.login_required",
    "starlette.authentication.requires",
    *_each("django.contrib.auth.decorators", "login_required permission_required"),
    *_each("django.contrib.auth.mixins", "LoginRequiredMixin PermissionRequiredMixin"),
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    *_each("django.contrib.auth.views", "PasswordChangeView PasswordChangeDoneView"),
    "django.contrib.admin.views.decorators.staff_member_required",
    *_each("rest_framework.permissions", "IsAuthenticated IsAdminUser DjangoModelPermissions DjangoObjectPermissions"),
    "ninja.security",
    "passport.authenticate",
    "koa-passport.authenticate",
    "@fastify/passport.authenticate",
    "@nestjs/passport.AuthGuard",
    "express-jwt",
    "express-basic-auth",
    "express-oauth2-jwt-bearer.auth",
    "express-openid-connect.requiresAuth",
    "connect-ensure-login.ensureLoggedIn",
    "@clerk/express.requireAuth",
    "@auth0/nextjs-auth0.withApiAuthRequired",
    "koa-jwt",
    "koa-basic-auth",
    "@fastify/bearer-auth",
    *_each("fastify.FastifyInstance", "basicAuth verifyBearerAuth"),
    *("hono/basic-auth", "hono/bearer-auth", "hono/jwt.jwt", "hono/jwk"),
)
library.role(
    Role.READS,
    *_each("flask_jwt_extended", "get_jwt_identity get_current_user"),
    *("next-auth.getServerSession", "next-auth/next.getServerSession", "next-auth/jwt.getToken"),
    *("next-auth/react.getSession", "next-auth.auth", "hono/cookie.getCookie", "hono/cookie.getSignedCookie"),
    *("@clerk/nextjs/server.currentUser", "better-auth.betterAuth.getSession", "basic-auth"),
)
library.role(
    Role.ANONYMOUS,
    *("flask_login.current_user", "flask.session", "quart_auth.current_user", "flask_security.current_user"),
    *("next/headers.cookies", "@clerk/nextjs/server.auth", "@clerk/express.getAuth"),
)
library.role(Role.REQUEST, "flask.request", "flask.g", "flask.websocket")
library.role(Role.VERIFIES, "jwt.decode", "jose.jwt.decode", "jsonwebtoken.verify", "jose.jwtVerify", "hono/jwt.verify")
library.role(Role.VERIFIES, *_each("@nestjs/jwt.JwtService", "verify verifyAsync"))
library.role(
    Role.ABORTS,
    *("flask.abort", "flask_restful.abort", "flask_restx.abort", "flask_smorest.abort", "werkzeug.exceptions.abort"),
    *("next/navigation.redirect", "@sveltejs/kit.error", "@sveltejs/kit.redirect"),
)
library.role(Role.SUPPRESSES, "contextlib.suppress")
library.role(Role.METADATA, "@nestjs/core.Reflector")
library.declare("@nestjs/core.Reflector", "@nestjs/jwt.JwtService")
library.role(
    Role.HARMLESS,
    *(
        "functools",
        "typing",
        "builtins",
        "flask.Flask",
        "flask.Blueprint",
        "flask_cors",
        "flask_limiter",
        "quart_schema",
    ),
    *("flask_restx", "flask_restful", "flask_caching", "flask_wtf", "flasgger", "webargs", "slowapi", "flask_smorest"),
    *("flask_appbuilder.expose", "flask_appbuilder.safe", "flask_appbuilder.rison", "flask_appbuilder.permission_name"),
    *("starlette.middleware", "fastapi.middleware", "fastapi.FastAPI", "fastapi.APIRouter", "fastapi_cache"),
    *("fastapi.security.OAuth2PasswordRequestForm", "flask_talisman"),
    *("django.views.decorators", "django.db.transaction", "django.utils.decorators", "drf_spectacular", "drf_yasg"),
    *("rest_framework.decorators", "rest_framework.permissions.AllowAny", "ninja.pagination", "ninja.Router"),
    *("ninja.NinjaAPI", "django.contrib.auth.decorators.login_not_required"),
    *("express", "body-parser", "cors", "helmet", "morgan", "compression", "cookie-parser", "cookie-session"),
    *("express-session", "express-rate-limit", "express-validator", "express-async-handler", "express-fileupload"),
    *("multer", "serve-favicon", "serve-static", "method-override", "response-time", "pino-http", "csurf", "hpp"),
    *("passport.initialize", "passport.session", "connect-flash", "celebrate", "express-openapi-validator"),
    *("@koa/cors", "koa-bodyparser", "@koa/bodyparser", "koa-body", "koa-logger", "koa-helmet", "koa-session"),
    *("koa-static", "koa-compress", "@hono/zod-validator", "hono/cors", "hono/logger", "hono/pretty-json"),
    *("hono/request-id", "hono/secure-headers", "hono/etag", "hono/compress", "hono/timing", "hono/validator"),
    *("hono/csrf", "hono/cache", "hono/body-limit", "hono/timeout", "@hono/sentry", "@nestjs/throttler"),
)
