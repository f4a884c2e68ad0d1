"""Each handler's name says the verdict that it must get."""

from tests.fixtures import opened


def check_verdicts(text):
    with opened(text) as fixture:
        rows = fixture.workspace.routes(with_guards=True).routes
    wrong = [
        (row.name, row.guarded, [one.name for one in row.guards])
        for row in rows
        if not row.name.lower().startswith(row.guarded)
    ]
    assert rows and not wrong, wrong
    return {row.name: [guard.name for guard in row.guards] for row in rows}


def test_fastapi():
    guards = check_verdicts(
        """
        --- auth.py
        import os, jwt
        from typing import Annotated
        from fastapi import Depends, Header, HTTPException, Request
        from fastapi.security import HTTPBearer, OAuth2PasswordBearer
        scheme, lenient = OAuth2PasswordBearer(tokenUrl="t"), HTTPBearer(auto_error=False)
        def database(): yield object()
        def user(token: Annotated[str, Depends(scheme)]): return jwt.decode(token)
        def maybe(token=Depends(lenient)):
            if token is None:
                return None
            try:
                return jwt.decode(token.credentials)
            except Exception:
                raise HTTPException(401)
        def surely(person=Depends(maybe)):
            if not person:
                raise HTTPException(401)
        def key(x_api_key: str = Header(None)):
            if x_api_key != os.environ["KEY"]:
                raise HTTPException(403)
        def switched(request: Request):
            if os.environ.get("OPEN"):
                return
            if "authorization" not in request.headers:
                raise HTTPException(401)
        def json_only(request: Request):
            if request.headers.get("content-type") != "application/json":
                raise HTTPException(415)
        Person = Annotated[dict, Depends(user)]
        --- main.py
        from fastapi import APIRouter, Depends, FastAPI
        from auth import *
        import acme
        app, inner, mounted = FastAPI(), APIRouter(), FastAPI()
        @app.get("/a")
        def yes_by_alias(person: Person): ...
        @app.get("/b")
        def no_optional(person=Depends(maybe), db=Depends(database)): ...
        @app.get("/c", dependencies=[Depends(surely)])
        def yes_nested(): ...
        @app.get("/d", dependencies=[Depends(switched)])
        def unknown_switched(): ...
        @app.get("/e", dependencies=[Depends(json_only)])
        def no_other_header(): ...
        @app.get("/f", dependencies=[Depends(acme.check)])
        def unknown_library(): ...
        @app.post("/g")
        def no_body_field(body: acme.Order):
            if not body.user:
                raise HTTPException(400)
        @inner.get("/h")
        def yes_by_router(): ...
        app.include_router(inner, dependencies=[Depends(key)])
        """
    )
    assert guards["no_optional"] == ["maybe", "database"]


def test_flask():
    check_verdicts(
        """
        --- main.py
        from functools import wraps
        from flask import Blueprint, Flask, abort, redirect, request, session
        from flask.views import MethodView
        from flask_jwt_extended import jwt_required
        from flask_login import current_user, login_required
        app, admin = Flask(__name__), Blueprint("admin", __name__)
        def role(name):
            def decorate(view):
                @wraps(view)
                def inner(*args, **kwargs):
                    if session.get("role") != name:
                        return redirect("/login")
                    return view(*args, **kwargs)
                return inner
            return decorate
        def timed(view):
            @wraps(view)
            def inner(*args, **kwargs):
                print(request.headers.get("Authorization"))
                return view(*args, **kwargs)
            return inner
        @app.route("/a")
        @login_required
        def yes_library(): ...
        @login_required
        @app.route("/b")
        def no_decorated_too_late(): ...
        @app.route("/c")
        @role("editor")
        def yes_own(): ...
        @app.route("/d")
        @timed
        @jwt_required(optional=True)
        def no_optional(): ...
        @admin.before_request
        def staff():
            if not current_user.is_authenticated:
                abort(401)
        @admin.route("/e")
        def yes_by_blueprint(): ...
        app.register_blueprint(admin)
        """
    )


def test_django():
    check_verdicts(
        """
        --- settings.py
        ROOT_URLCONF = "urls"
        INSTALLED_APPS = ["rest_framework"]
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
        --- urls.py
        from django.contrib.auth.decorators import login_required
        from django.contrib.auth.mixins import LoginRequiredMixin
        from django.urls import path
        from django.views.generic import TemplateView
        from ninja import NinjaAPI
        from ninja.security import django_auth
        from rest_framework import generics, permissions
        class Staff(permissions.BasePermission):
            def has_permission(self, request, view): return bool(request.user and request.user.is_staff)
        class AnyUser(permissions.BasePermission):
            def has_permission(self, request, view): return bool(request.user)
        class YesByDefault(generics.ListAPIView): ...
        class NoOverride(generics.ListAPIView): permission_classes = [permissions.AllowAny]
        class YesOwn(generics.ListAPIView): permission_classes = [Staff]
        class NoAnonymousUser(generics.ListAPIView): permission_classes = [AnyUser]
        class NoReading(generics.ListAPIView): permission_classes = [permissions.IsAuthenticatedOrReadOnly]
        class YesWriting(generics.CreateAPIView): permission_classes = [permissions.IsAuthenticatedOrReadOnly]
        class NoChosen(generics.ListAPIView):
            def get_permissions(self): return []
        class UnknownEither(generics.ListAPIView): permission_classes = [Staff | permissions.AllowAny]
        class YesMixin(LoginRequiredMixin, TemplateView): ...
        def yes_wrapped(request): ...
        def no_plain(request): ...
        api = NinjaAPI(auth=django_auth)
        @api.get("/in")
        def yes_ninja(request): ...
        @api.get("/out", auth=None)
        def no_ninja(request): ...
        views = [YesByDefault, NoOverride, YesOwn, NoAnonymousUser, NoReading, YesWriting, NoChosen, UnknownEither]
        urlpatterns = [path(view.__name__, view.as_view()) for view in [*views, YesMixin]]
        urlpatterns += [path("w/", login_required(yes_wrapped)), path("p/", no_plain), path("api/", api.urls)]
        """
    )


def test_what_replaces_the_rest_frameworks_default_permission():
    guards = check_verdicts(
        """
        --- settings.py
        ROOT_URLCONF = "urls"
        INSTALLED_APPS = ["rest_framework"]
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
        --- urls.py
        import acme
        from django.urls import path
        from rest_framework import generics, routers, viewsets
        from rest_framework.authtoken.views import ObtainAuthToken
        from rest_framework.decorators import action
        from rest_framework.permissions import AllowAny, DjangoModelPermissions, IsAdminUser, IsAuthenticated
        from rest_framework_simplejwt.views import TokenObtainPairView
        class Anyone(DjangoModelPermissions): authenticated_users_only = False
        class Owner(IsAuthenticated): ...
        class Stricter(IsAuthenticated):
            def has_permission(self, request, view): return super().has_permission(request, view) and acme.allows()
        class Looser(IsAuthenticated):
            def has_permission(self, request, view): return acme.allows() or super().has_permission(request, view)
        class NoToken(ObtainAuthToken): ...
        class NoPair(TokenObtainPairView): ...
        class UnknownBase(acme.SignUpView, generics.CreateAPIView): ...
        class UnknownAnyone(generics.ListAPIView): permission_classes = [Anyone]
        class YesOwner(generics.ListAPIView): permission_classes = [Owner]
        class YesStricter(generics.ListAPIView): permission_classes = [Stricter]
        class UnknownLooser(generics.ListAPIView): permission_classes = [Looser]
        class NoPassed(generics.ListAPIView): ...
        class UnknownReplaced(generics.ListAPIView):
            def initial(self, request):
                if acme.is_open():
                    self.permission_classes = []
        class YesEitherWay(generics.ListAPIView):
            permission_classes = [IsAuthenticated, Owner]
            def get_permissions(self):
                if acme.is_open():
                    self.permission_classes = [IsAuthenticated]
                return super().get_permissions()
        class Shelves(viewsets.ViewSet):
            def get_permissions(self):
                if self.action == "no_listed":
                    return [AllowAny()]
                if self.action == "unknown_switched" and acme.is_open():
                    return []
                if self.action == "yes_chosen":
                    return [one() for one in [IsAdminUser]]
                return super().get_permissions()
            @action(detail=False)
            def no_listed(self, request): ...
            @action(detail=False)
            def unknown_switched(self, request): ...
            @action(detail=False)
            def yes_chosen(self, request): ...
            @action(detail=False)
            def yes_inherited(self, request): ...
        router = routers.SimpleRouter()
        router.register("shelves", Shelves, "shelves")
        views = [NoToken, NoPair, UnknownBase, UnknownAnyone, YesOwner, YesStricter, UnknownLooser, UnknownReplaced]
        urlpatterns = [path(view.__name__, view.as_view()) for view in [*views, YesEitherWay]] + router.urls
        urlpatterns += [path("passed/", NoPassed.as_view(permission_classes=[AllowAny]))]
        """
    )
    assert guards["YesOwner"] == ["Owner"]


def test_djangos_mixins_guard_only_where_they_run():
    check_verdicts(
        """
        --- settings.py
        ROOT_URLCONF = "urls"
        --- urls.py
        from channels.generic.websocket import WebsocketConsumer
        from django.contrib.auth.mixins import LoginRequiredMixin, PermissionRequiredMixin
        from django.contrib.auth.views import PasswordChangeView
        from django.urls import path
        from django.views.generic import TemplateView
        class NoListedLast(TemplateView, LoginRequiredMixin): ...
        class UnknownBypassed(LoginRequiredMixin, TemplateView):
            def dispatch(self, request):
                return TemplateView.dispatch(self, request) if request.GET else super().dispatch(request)
        class YesDeferring(LoginRequiredMixin, TemplateView):
            def dispatch(self, request): return super().dispatch(request)
        class UnknownOwnTest(PermissionRequiredMixin, TemplateView):
            def has_permission(self): return True
        class YesPassword(PasswordChangeView): ...
        class UnknownSocket(WebsocketConsumer): ...
        views = [NoListedLast, UnknownBypassed, YesDeferring, UnknownOwnTest, YesPassword]
        urlpatterns = [path(view.__name__, view.as_view()) for view in views] + [path("ws", UnknownSocket.as_asgi())]
        """
    )


def test_a_library_that_is_called_inside_a_guard_may_let_the_request_through():
    check_verdicts(
        """
        --- main.js
        const express = require("express"), passport = require("passport"), { expressjwt } = require("express-jwt")
        const app = express()
        const optional = (req, res, next) => passport.authenticate("jwt", (error, user) => next())(req, res, next)
        const strict = (req, res, next) => passport.authenticate("jwt")(req, res, next)
        function sometimes(req, res, next) {
          const check = passport.authenticate("jwt")
          return req.path === "/c" ? next() : check(req, res, next)
        }
        app.get("/a", optional, function unknownCallback(req, res) {})
        app.get("/b", strict, function yesCalled(req, res) {})
        app.get("/c", sometimes, function unknownOnlyMade(req, res) {})
        app.get("/d", expressjwt({ secret: "s" }).unless({ path: ["/d"] }), function unknownUnless(req, res) {})
        --- main.py
        import contextlib, jwt
        from flask import Flask, request
        from flask_jwt_extended import verify_jwt_in_request
        app = Flask(__name__)
        @app.route("/e")
        def no_optional(): verify_jwt_in_request(optional=True)
        @app.route("/f")
        def yes_required(): verify_jwt_in_request()
        @app.route("/g")
        def no_suppressed():
            with contextlib.suppress(Exception):
                jwt.decode(request.cookies.get("token"))
        """
    )


def test_what_only_looks_like_a_missing_credential():
    check_verdicts(
        """
        --- main.js
        const app = require("express")()
        app.get("/a", function noAuthor(req, res) { if (!req.query.authorId) throw new Error() })
        app.get("/b", function noPage(req, res) { if (!req.query.pageToken) throw new Error() })
        app.get("/c", function noChat(req, res) { if (!req.query.sessionId) throw new Error() })
        app.get("/d", function noVisitor(req, res) { if (!req.session.id) throw new Error() })
        app.get("/g", function unknownBoth(req, res) { if (req.query.state !== req.cookies.state) throw new Error() })
        app.get("/e", function yesKey(req, res) { if (!req.query.api_key) throw new Error() })
        --- main.py
        from fastapi import Depends, FastAPI, Header, HTTPException
        app = FastAPI()
        def key(x_api_key: str = Header("demo")):
            if x_api_key != "demo":
                raise HTTPException(400)
        @app.get("/f", dependencies=[Depends(key)])
        def no_default(): ...
        """
    )


def test_express():
    guards = check_verdicts(
        """
        --- main.js
        const express = require("express"), passport = require("passport"), jwt = require("jsonwebtoken")
        const app = express(), admin = express.Router()
        const caught = (work) => (req, res, next) => Promise.resolve(work(req, res, next)).catch(next)
        function bearer(req, res, next) {
          const token = req.get("Authorization")?.split(" ")[1]
          jwt.verify(token, "s", (error, user) => { if (error) return res.sendStatus(403); next() })
        }
        const signedIn = (req, res, next) => req.isAuthenticated() ? next() : next(new Error("who?"))
        function optional(req, res, next) {
          try { req.user = jwt.verify(req.cookies.token, "s") } catch {}
          next()
        }
        function forgetful(req, res, next) {
          if (!req.session.user) res.status(401).end()
          next()
        }
        const sameOrigin = (req, res, next) => req.headers["x-csrf-token"] ? next() : res.sendStatus(400)
        app.use(express.json(), optional)
        app.get("/api/early", function noEarly(req, res) {})
        app.use("/api", caught(bearer))
        app.get("/api/late", function yesLate(req, res) {})
        app.get("/apiary", sameOrigin, function noOtherPrefix(req, res) {})
        app.get("/a", passport.authenticate("jwt"), function yesPassport(req, res) {})
        app.get("/b", forgetful, function unknownForgetful(req, res) {})
        app.get("/c", function yesInline(req, res) { if (!req.user) return res.status(401).end(); res.json({}) })
        if (process.env.LOCKED) app.use("/d", signedIn)
        app.get("/d", function unknownSwitched(req, res) {})
        admin.use(signedIn)
        admin.get("/", function yesRouter(req, res) {})
        app.use("/admin", admin)
        """
    )
    assert guards["yesLate"] == ["optional", "bearer"]


def test_fastify_and_hono():
    check_verdicts(
        """
        --- fastify.js
        const app = require("fastify")()
        app.decorate("authenticate", async (request, reply) => {
          try { await request.jwtVerify() } catch (error) { reply.code(401).send(error) }
        })
        app.get("/a", { onRequest: [app.authenticate] }, function yesOption() {})
        app.register(async (inner) => {
          inner.get("/b", function yesHook() {})
          inner.addHook("preHandler", async (request, reply) => {
            if (!request.headers.authorization) reply.code(401).send()
          })
        })
        app.get("/c", function noOutside() {})
        --- hono.js
        import { Hono } from "hono"
        import { bearerAuth } from "hono/bearer-auth"
        const app = new Hono()
        app.use("/in/*", bearerAuth({ token: "t" }))
        app.use("/exact", async (c, next) => { if (!c.req.header("X-Api-Key")) return c.text("no", 401); await next() })
        app.get("/in/a", function yesBelow(c) {}).get("/in", function yesItself(c) {})
        app.get("/exact", function yesExact(c) {}).get("/exact/deeper", function noDeeper(c) {})
        """
    )


def test_nest():
    check_verdicts(
        """
        --- main.ts
        import { Controller, Get, Module, SetMetadata, UnauthorizedException, UseGuards } from "@nestjs/common"
        import { APP_GUARD, NestFactory, Reflector } from "@nestjs/core"
        import { AuthGuard } from "@nestjs/passport"
        const OPEN = "open"
        const Public = () => SetMetadata(OPEN, true)
        class Everywhere {
          constructor(private reflector: Reflector) {}
          canActivate(context) {
            if (this.reflector.getAllAndOverride(OPEN, [context.getHandler()])) return true
            if (!this.token(context.switchToHttp().getRequest())) throw new UnauthorizedException()
            return true
          }
          token(request) {
            const [type, token] = request.headers.authorization?.split(" ") ?? []
            return type === "Bearer" ? token : undefined
          }
        }
        class Jwt extends AuthGuard("jwt") {}
        class Deferring extends AuthGuard("jwt") { canActivate(context) { return super.canActivate(context) } }
        class Lenient extends AuthGuard("jwt") { handleRequest(error, user) { return user } }
        @Controller()
        class Books {
          @Get("a") yesGlobal() {}
          @Public() @Get("b") unknownExempt() {}
          @Public() @UseGuards(Jwt) @Get("c") yesOwn() {}
          @Public() @UseGuards(Deferring) @Get("e") yesInherited() {}
          @Public() @UseGuards(Lenient) @Get("d") unknownLenient() {}
        }
        @Module({ controllers: [Books], providers: [{ provide: APP_GUARD, useClass: Everywhere }] })
        class App {}
        NestFactory.create(App)
        """
    )


def test_nests_middleware_covers_the_routes_that_it_is_applied_to():
    guards = check_verdicts(
        """
        --- main.ts
        import { Controller, Get, MiddlewareConsumer, Module, Post, RequestMethod } from "@nestjs/common"
        import { NestFactory } from "@nestjs/core"
        class SignedIn {
          use(req, res, next) { if (!req.headers.authorization) throw new Error(); next() }
        }
        class Unused { use(req, res, next) { res.status(401) } }
        function hasCookie(req, res, next) { req.cookies.token ? next() : res.sendStatus(401) }
        @Controller("books")
        class Books {
          @Get(":id") noOtherMethod() {}
          @Post(":id") yesListed() {}
          @Post(":id/notes") noDeeper() {}
        }
        @Controller("loans")
        class Loans { @Get() yesController() {} }
        @Controller("staff")
        class Staff { @Get("rota") yesWildcard() {}  @Get("login") unknownExcluded() {} }
        @Module({ controllers: [Books, Loans, Staff] })
        class App {
          configure(consumer: MiddlewareConsumer) {
            consumer.apply(SignedIn).forRoutes({ path: "books/:book", method: RequestMethod.POST }, Loans)
            consumer.apply(hasCookie).exclude("staff/login").forRoutes("staff/*")
          }
        }
        async function start() { (await NestFactory.create(App)).setGlobalPrefix("api") }
        """
    )
    assert guards["yesListed"] == ["SignedIn"]


def test_next():
    check_verdicts(
        """
        --- package.json
        { "dependencies": { "next": "15" } }
        --- lib/auth.ts
        import { getServerSession } from "next-auth"
        export const withUser = (handler) => async (request) => {
          const session = await getServerSession()
          if (!session?.user) return Response.json({}, { status: 401 })
          return handler(request, session)
        }
        export const withLog = (handler) => async (request) => handler(request)
        --- app/a/route.ts
        import { withLog, withUser } from "../../lib/auth"
        export const GET = withLog(withUser(async function yesWrapped(request) {}))
        export const PUT = withLog(async function noLogged(request) {})
        """
    )


def test_spring():
    check_verdicts(
        """
        --- src/Security.java
        import org.springframework.context.annotation.*;
        import org.springframework.http.HttpMethod;
        import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
        import org.springframework.security.config.annotation.web.builders.HttpSecurity;
        @Configuration @EnableMethodSecurity
        class Security {
          @Bean Object chain(HttpSecurity http) {
            return http.csrf(c -> c.disable()).authorizeHttpRequests(rules -> rules
              .requestMatchers(HttpMethod.GET, "/books/**").permitAll()
              .requestMatchers("/users/me", "/open/*").permitAll()
              .anyRequest().authenticated()).build();
          }
        }
        --- src/Books.java
        import org.springframework.security.access.prepost.PreAuthorize;
        import org.springframework.web.bind.annotation.*;
        @RestController
        class Books {
          @GetMapping("/books") void noReading() {}
          @PostMapping("/books") void yesWriting() {}
          @GetMapping("/users/{name}") void unknownPartlyOpen() {}
          @GetMapping("/open/a/b") void yesDeeper() {}
          @PreAuthorize("hasRole('STAFF')") @GetMapping("/open/staff") void yesAnnotated() {}
          @PreAuthorize("@rules.allow()") @GetMapping("/open/own") void unknownExpression() {}
        }
        """
    )


def test_a_spring_rule_that_may_not_be_made_or_admits_the_anonymous():
    check_verdicts(
        """
        --- src/Security.java
        import org.springframework.context.annotation.*;
        import org.springframework.security.config.annotation.web.builders.HttpSecurity;
        @Configuration
        class Security {
          @Bean Object chain(HttpSecurity http, Switches switches) {
            if (switches.isLocked()) http.authorizeHttpRequests(rules -> rules.requestMatchers("/a").authenticated());
            return http.authorizeHttpRequests(rules -> rules
              .requestMatchers("/b").hasAnyRole("ANONYMOUS", "STAFF").requestMatchers("/c").hasRole("STAFF")).build();
          }
          @Bean @Profile("locked") Object locked(HttpSecurity http) {
            return http.authorizeHttpRequests(rules -> rules.requestMatchers("/d").authenticated()).build();
          }
        }
        --- src/Books.java
        import org.springframework.web.bind.annotation.*;
        @RestController
        class Books {
          @GetMapping("/a") void unknownSwitched() {}
          @GetMapping("/b") void noAnonymousRole() {}
          @GetMapping("/c") void yesRole() {}
          @GetMapping("/d") void unknownProfile() {}
        }
        """
    )
