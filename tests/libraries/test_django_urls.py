import textwrap

import pytest

from fixtures import check_handler, check_routes
from seamline.libraries.servers.regex_routes import regex_patterns

PROJECT = """
--- mysite/__init__.py
--- mysite/settings.py
ROOT_URLCONF = "mysite.urls"
DEBUG = False
PREFIX = "v2/"
--- shop/__init__.py
--- shop/views.py
def index(request): ...
def detail(request, pk): ...
"""


def project(text):
    return PROJECT + textwrap.dedent(text)


def asking(url, method="GET"):
    return f'--- web/app.js\nfetch("$0{url}", {{ method: "{method}" }})\n'


def test_every_form_of_include():
    check_routes(
        project("""
        --- shop/urls.py
        from django.urls import path
        from . import views
        app_name = "shop"
        urlpatterns = [path("<int:pk>/", views.detail)]
        --- mysite/urls.py
        from django.conf import settings
        from django.contrib import admin
        from django.urls import include, path
        from shop import urls, views
        inner = [path("x/", views.index)]
        urlpatterns = [
            path("admin/", admin.site.urls),
            path("accounts/", include("allauth.urls")),
            path("dotted/", include("shop.urls")),
            path("module/", include(urls)),
            path("list/", include(inner)),
            path("pair/", include((inner, "app"), namespace="one")),
            path("named/", include(("shop.urls", "shop"))),
            path(f"api/{settings.PREFIX}", include(urls.urlpatterns)),
        ] + inner
        """),
        [f"* /{one}/{{pk}}/ detail" for one in ("dotted", "module", "named", "api/v2")]
        + ["* /list/x/ index", "* /pair/x/ index", "* /x/ index"],
    )


def test_a_route_under_a_setting_is_conditional():
    rows = check_routes(
        project("""
        --- mysite/urls.py
        from django.conf import settings
        from django.conf.urls.static import static
        from django.urls import path
        from shop import views
        urlpatterns = [path("a/", views.index)]
        if settings.DEBUG:
            urlpatterns += [path("b/", views.index)] + static("/media/")
            urlpatterns = [path("c/", views.index)] + urlpatterns
        for name in ("d", "e"):
            urlpatterns.append(path(name + "/", views.index))
        """),
        [f"* /{name}/ index" for name in "abcde"],
    )
    assert [row.condition for row in rows] == [None, "DEBUG", "DEBUG", None, None]


def test_the_entry_point_chooses_among_settings_modules():
    check_routes(
        """
        --- manage.py
        import os
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "conf.live")
        --- conf/__init__.py
        --- conf/base.py
        ROOT_URLCONF = "conf.urls"
        BASE = "dev/"
        --- conf/live.py
        from .base import *
        BASE = "live/"
        --- conf/urls.py
        from django.conf import settings
        from django.urls import path
        def ping(request): ...
        urlpatterns = [path(settings.BASE + "ping", ping)]
        """,
        ["* /live/ping ping"],
    )


@pytest.mark.parametrize(
    "marker",
    ["--- conf/wsgi.py", "--- conf/settings.py\nclass Base(Configuration):\n    ROOT_URLCONF = 'conf.urls'"],
)
def test_the_root_is_found_without_a_plain_setting(marker):
    urls = "from django.urls import path\ndef ping(request): ...\nurlpatterns = [path('ping', ping)]"
    check_routes(f"--- conf/__init__.py\n--- conf/urls.py\n{urls}\n{marker}\n", ["* /ping ping"])


def test_a_module_that_only_a_plugin_registry_includes_keeps_its_tail():
    answer = check_handler(
        project("""
        --- mysite/urls.py
        from django.urls import include, path
        from plugins import registry
        urlpatterns = [path("api/", include(registry.urls()))]
        --- billing/urls.py
        from django.urls import path
        def invoices(request): ...  # <- target
        urlpatterns = [path("billing/invoices/", invoices)]
        """)
        + asking("/api/billing/invoices/"),
        "strong",
    )
    assert answer.targets[0].route == "/…/billing/invoices/"


def test_function_views_keep_their_identity_under_decorators():
    check_routes(
        project("""
        --- mysite/urls.py
        from functools import wraps
        from django.contrib.auth.decorators import login_required
        from django.urls import path
        from django.views import View
        from django.views.decorators.cache import cache_page
        from django.views.decorators.http import require_http_methods, require_POST
        from shop import views
        def audited(view):
            @wraps(view)
            def inner(request, *args):
                return view(request, *args)
            return inner
        @login_required
        @require_POST
        def pay(request): ...
        @require_http_methods(["GET", "DELETE"])
        def card(request): ...
        class Page(View):
            def get(self, request): ...
        urlpatterns = [
            path("a", cache_page(60)(views.index)),
            path("b", audited(views.index)),
            path("c", pay),
            path("d", card),
            path("e", login_required(audited(Page.as_view()))),
        ]
        """),
        ["* /a index", "* /b index", "POST /c pay", "GET /d card", "DELETE /d card", "GET /e get"],
    )


def test_class_based_views():
    check_routes(
        project("""
        --- mysite/urls.py
        from django.urls import path
        from django.views.generic import RedirectView, View
        from django.views.generic.list import ListView
        from graphene_django.views import GraphQLView
        class Base(View):
            def post(self, request): ...
            def put(self, request): ...
        class Narrow(Base):
            http_method_names = ["post"]
        class Books(ListView): ...
        class Proxy(View):
            def dispatch(self, request): ...
        class Graph(GraphQLView): ...
        urlpatterns = [
            path("narrow", Narrow.as_view()),
            path("books", Books.as_view()),
            path("proxy", Proxy.as_view()),
            path("graph", Graph.as_view()),
            path("old", RedirectView.as_view(url="/books")),
        ]
        """),
        ["POST /narrow post", "GET /books Books", "* /proxy dispatch", "* /graph Graph"],
    )


@pytest.mark.parametrize(
    ("url", "wanted"),
    [("/y/2024/", "year"), ("/y/24/", "other"), ("/y/2024", "year"), ("/open/and/more", "prefix"), ("/fr/hi/", "hi")],
)
def test_converters_redirects_open_ends_and_languages(url, wanted):
    views = "\n".join(
        f"def {name}(request): ...{'  # <- target' * (name == wanted)}" for name in ("year", "other", "prefix", "hi")
    )
    check_handler(
        project("""
        --- mysite/urls.py
        from django.conf.urls.i18n import i18n_patterns
        from django.urls import path, re_path, register_converter
        from .views import *
        class Year:
            regex = "[0-9]{4}"
        register_converter(Year, "yyyy")
        urlpatterns = [path("y/<yyyy:n>/", year), path("y/<int:n>/", other), re_path("^open/", prefix)]
        urlpatterns += i18n_patterns(path("hi/", hi))
        --- mysite/views.py
        """)
        + f"{views}\n{asking(url)}"
    )


def test_the_path_alone_picks_the_view():
    check_handler(
        project("""
        --- mysite/urls.py
        from django.urls import path
        from django.views import View
        class First(View):
            def get(self, request): ...
        class Second(View):
            def post(self, request): ...
        urlpatterns = [path("a/", First.as_view()), path("a/", Second.as_view())]
        """)
        + asking("/a/", "POST"),
        "no-match",
    )


def test_append_slash_can_be_turned_off():
    check_handler(
        project("""
        --- mysite/urls.py
        from django.urls import path
        from shop import views
        urlpatterns = [path("a/", views.index)]
        """).replace("DEBUG", "APPEND_SLASH")
        + asking("/a"),
        "no-match",
    )


def test_a_path_function_from_elsewhere_is_no_route():
    check_routes(
        project("""
        --- mysite/urls.py
        import django
        from routing import path
        from shop import views
        urlpatterns = [path("a/", views.index)]
        """),
        [],
    )


@pytest.mark.parametrize(
    ("regex", "expected"),
    [
        (r"^items/(?P<pk>\d+)/$", ["/items/{pk}/"]),
        (r"^(?:issues|groups)/(\d+)$", ["/issues/{arg}", "/groups/{arg}"]),
        (r"^blog/(?:page-(?P<n>\d+)/)?$", ["/blog/", "/blog/page-{n}/"]),
        (r"^files/(?P<name>.+)\.json$", ["/files/{name:path}.json"]),
        (r"^users?/(?P<kind>a|b)$", ["/user/{kind}", "/users/{kind}"]),
        (r"^a$|^b/[^/]+$", ["/a", "/b/{arg}"]),
        (r"^(?!api/).*", ["/{path:path}"]),
    ],
)
def test_regular_expressions(regex, expected):
    assert [str(pattern) for pattern, _ in regex_patterns(regex)] == expected


def test_channels_routes_web_sockets():
    check_routes(
        project("""
        --- shop/routing.py
        from channels.generic.websocket import AsyncWebsocketConsumer
        from django.urls import re_path
        class Chat(AsyncWebsocketConsumer):
            async def connect(self): ...
        sockets = [re_path(r"chat/(?P<room>[a-z]+)/$", Chat.as_asgi())]
        --- mysite/asgi.py
        from channels.auth import AuthMiddlewareStack
        from channels.routing import ProtocolTypeRouter, URLRouter
        from django.urls import path
        import shop.routing
        application = ProtocolTypeRouter(
            {"websocket": AuthMiddlewareStack(URLRouter([path("ws/", URLRouter(shop.routing.sockets))]))}
        )
        """),
        ["WEBSOCKET /ws/chat/{room}/ Chat"],
    )


# The REST framework

BOOKS = """
--- shop/api.py
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
class Books(mixins.ListModelMixin, viewsets.GenericViewSet):
    lookup_field = "isbn"
    def retrieve(self, request, isbn): ...
    @action(detail=True, methods=["put"], url_path="cover-image")
    def cover(self, request, isbn): ...
    @cover.mapping.delete
    def remove_cover(self, request, isbn): ...
    @action(detail=False)
    def recent(self, request): ...
class Notes(viewsets.ModelViewSet[Note]):
    http_method_names = ["get", "delete"]
"""


def test_routers_viewsets_and_actions():
    check_routes(
        project("""
        --- mysite/urls.py
        from django.urls import include, path
        from rest_framework_nested import routers
        from shop.api import Books, Notes
        router = routers.DefaultRouter()
        router.register("books", Books)
        nested = routers.NestedSimpleRouter(router, "books", lookup="book")
        nested.register("notes", Notes)
        urlpatterns = [path("api/", include(router.urls + nested.urls))]
        """)
        + BOOKS,
        [
            "GET /api/books/ Books",
            "GET /api/books/recent/ recent",
            "GET /api/books/{isbn}/ retrieve",
            "PUT /api/books/{isbn}/cover-image/ cover",
            "DELETE /api/books/{isbn}/cover-image/ remove_cover",
            "GET /api/books/{book_isbn}/notes/ Notes",
            "GET /api/books/{book_isbn}/notes/{pk}/ Notes",
            "DELETE /api/books/{book_isbn}/notes/{pk}/ Notes",
        ],
    )


def test_a_router_subclass_filled_from_other_modules():
    check_routes(
        project("""
        --- mysite/router.py
        from rest_framework.routers import SimpleRouter
        class Lenient(SimpleRouter):
            def __init__(self, *args, **kwargs):
                super().__init__(*args, **kwargs)
                self.trailing_slash = "/?"
        router = Lenient()
        --- shop/routes.py
        from rest_framework.routers import SimpleRouter
        from mysite.router import router
        from .api import Notes
        router.register("a", Notes)
        own = SimpleRouter(trailing_slash=False, use_regex_path=False)
        own.register("b", Notes)
        router.registry.extend(own.registry)
        --- mysite/urls.py
        from .router import router
        urlpatterns = router.urls
        """)
        + BOOKS,
        [f"{route} Notes" for one in "ab" for route in (f"GET /{one}", f"GET /{one}/{{pk}}", f"DELETE /{one}/{{pk}}")],
    )


@pytest.mark.parametrize(("url", "wanted"), [("/books/recent/", "recent"), ("/books/7.json", "retrieve")])
def test_a_list_action_precedes_the_detail_route_and_suffixes_match(url, wanted):
    marked = "\n".join(line + "  # <- target" * (f"def {wanted}(" in line) for line in BOOKS.split("\n"))
    check_handler(
        project("""
        --- mysite/urls.py
        from rest_framework.routers import DefaultRouter
        from shop.api import Books
        router = DefaultRouter()
        router.register("books", Books)
        urlpatterns = []
        urlpatterns += router.urls
        """)
        + marked
        + asking(url)
    )


def test_api_views_generic_views_and_maps():
    check_routes(
        project("""
        --- mysite/urls.py
        from django.urls import path
        from rest_framework import generics
        from rest_framework.decorators import api_view
        from rest_framework.urlpatterns import format_suffix_patterns
        from shop.api import Books
        @api_view()
        def plain(request): ...
        @api_view(["POST"])
        def send(request): ...
        class Shelf(generics.ListCreateAPIView):
            def post(self, request): ...
        urlpatterns = format_suffix_patterns([
            path("plain", plain),
            path("send", send),
            path("shelf", Shelf.as_view()),
            path("books", Books.as_view({"get": "list", "post": "recent"})),
        ])
        """)
        + BOOKS,
        [
            *("GET /plain plain", "POST /send send", "GET /shelf Shelf", "POST /shelf post"),
            *("GET /books Books", "POST /books recent"),
        ],
    )


def test_ninja():
    check_routes(
        project("""
        --- shop/ops.py
        from ninja import Router
        router = Router()
        @router.get("")
        def bare(request): ...
        @router.post("/")
        def create(request): ...
        @router.api_operation(["PUT", "PATCH"], "/{int:pk}")
        def change(request, pk): ...
        --- mysite/api.py
        from ninja import NinjaAPI
        api = NinjaAPI()
        api.add_router("/events", "shop.ops.router")
        @api.get("/hello")
        def hello(request): ...
        --- mysite/urls.py
        from django.urls import path
        from .api import api
        urlpatterns = [path("api/", api.urls)]
        """),
        [
            *("GET /api/events bare", "POST /api/events/ create", "GET /api/hello hello"),
            *("PUT /api/events/{pk} change", "PATCH /api/events/{pk} change"),
        ],
    )


@pytest.mark.parametrize(
    "sending",
    [
        'self.client.get("$0/api/books/7/")',
        'APIClient().generic("GET", f"$0/api/books/{isbn}/")',
        'self.client.g$0et(reverse("v1:book-detail", args=[7]))',
        'self.client.g$0et(reverse("one", kwargs={"isbn": 7}))',
    ],
)
def test_test_clients(sending):
    check_handler(
        project(f"""
        --- mysite/urls.py
        from django.urls import include, path
        from rest_framework.routers import DefaultRouter
        from shop.api import Books
        router = DefaultRouter()
        router.register("books", Books, basename="book")
        urlpatterns = [
            path("api/", include((router.urls, "v1"))),
            path("one/<int:isbn>", Books.as_view({{"get": "retrieve"}}), name="one"),
        ]
        --- shop/tests/test_books.py
        from django.urls import reverse
        from rest_framework.test import APIClient, APITestCase
        class BookTests(APITestCase):
            def test_one(self):
                {sending}
        """)
        + BOOKS.replace("def retrieve(self, request, isbn): ...", "def retrieve(self, request): ...  # <- target")
    )


def test_the_client_fixture_of_pytest_django():
    check_handler(
        project("""
        --- mysite/urls.py
        from django.urls import path
        def ping(request): ...  # <- target
        urlpatterns = [path("ping", ping)]
        --- tests/test_ping.py
        def test_ping(client):
            client.get("$0/ping")
        """)
    )


def test_a_prefix_from_django_environ():
    check_routes(
        """
        --- settings.py
        import environ
        env = environ.Env(INNER=(str, "b/"))
        ROOT_URLCONF = "urls"
        BASE = env("OUTER", default="a/") + env.str("INNER")
        --- urls.py
        from django.conf import settings
        from django.urls import path
        def ping(request): ...
        urlpatterns = [path(settings.BASE + "ping", ping)]
        """,
        ["* /a/b/ping ping"],
    )


def test_nesting_with_drf_extensions():
    check_routes(
        project("""
        --- mysite/urls.py
        from rest_framework import viewsets
        from rest_framework_extensions.routers import ExtendedSimpleRouter
        from vendor import Devices
        class Listed(viewsets.ViewSet):
            def list(self, request): ...
        router = ExtendedSimpleRouter()
        router.register("devices", Devices)
        teams = router.register("teams", Listed)
        teams.register("boards", Listed, "board", ["team"]).register("cards", Listed, "card", ["team", "board"])
        urlpatterns = router.urls
        """),
        [
            "GET /teams/ list",
            "GET /teams/{parent_lookup_team}/boards/ list",
            "GET /teams/{parent_lookup_team}/boards/{parent_lookup_board}/cards/ list",
        ],
    )


def test_routers_and_patterns_made_by_functions():
    check_routes(
        project("""
        --- shop/routes.py
        from django.urls import include, path
        from rest_framework.routers import DefaultRouter
        from .api import Notes
        def add_to(router):
            router.register("notes", Notes)
        def patterns():
            router = DefaultRouter(trailing_slash=False)
            add_to(router)
            return [path("v1/", include(router.urls))]
        --- mysite/urls.py
        from shop.routes import patterns
        urlpatterns = [*patterns()]
        """)
        + BOOKS,
        ["GET /v1/notes Notes", "GET /v1/notes/{pk} Notes", "DELETE /v1/notes/{pk} Notes"],
    )


def test_a_router_class_chosen_by_a_setting():
    check_routes(
        project("""
        --- mysite/api.py
        from django.conf import settings
        from rest_framework.routers import DefaultRouter, SimpleRouter
        from shop.api import Notes
        if settings.DEBUG:
            router = DefaultRouter()
        else:
            router = SimpleRouter()
        for prefix, viewset in [("notes", Notes)]:
            router.register(prefix, viewset)
        urlpatterns = router.urls
        --- mysite/urls.py
        from django.urls import include, path
        urlpatterns = [path("api/", include("mysite.api"))]
        """)
        + BOOKS,
        ["GET /api/notes/ Notes", "GET /api/notes/{pk}/ Notes", "DELETE /api/notes/{pk}/ Notes"],
    )


def test_a_long_list_built_by_a_function():
    entries = ", ".join(f'path("p{number}/", index)' for number in range(500))
    check_routes(
        project(f"""
        --- mysite/urls.py
        from django.urls import path
        from shop.views import index
        def build():
            return [{entries}]
        urlpatterns = build()
        """),
        [f"* /p{number}/ index" for number in range(500)],
    )


def test_faulty_configurations_leave_the_other_routes():
    check_routes(
        project("""
        --- shop/urls.py
        from django.urls import include, path
        urlpatterns = [path("back/", include("mysite.urls")), path("self/", include("shop.urls"))]
        --- mysite/urls.py
        from django.urls import include, path, re_path
        from shop import views
        urlpatterns = [
            path(), None, re_path("(?P<", missing), re_path("[a-", missing), path("x", views.missing.as_view()),
            path("", include("")), path("", include("shop.urls")), path("ok", views.index),
        ]
        """),
        ["* /ok index"],
    )


@pytest.mark.parametrize(
    "guard", ["Guard(BaseMiddleware): ...", "Guard:\n            def __init__(s, app): s.app = app"]
)
def test_a_socket_behind_the_projects_middleware(guard):
    check_handler(f"""
        --- web/live.js
        new WebSocket("/ws/$0chat/")
        --- shop/asgi.py
        from channels.generic.websocket import WebsocketConsumer
        from channels.middleware import BaseMiddleware
        from channels.routing import ProtocolTypeRouter, URLRouter
        from django.urls import path
        class {guard}
        class Chat(WebsocketConsumer): ...  # <- target
        sockets = Guard(URLRouter([path("ws/chat/", Chat.as_asgi())]))
        application = ProtocolTypeRouter({{"websocket": sockets}})
    """)
