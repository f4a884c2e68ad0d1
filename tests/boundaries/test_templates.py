import pytest

from fixtures import check_handler, opened
from named import callers, found_wrong, offered

DJANGO = """
--- settings.py
ROOT_URLCONF = "urls"
--- urls.py
from django.contrib import admin
from django.urls import include, path
urlpatterns = [path("admin/", admin.site.urls), path("shelves/", include("shelves"))]
--- shelves.py
from django.urls import path
from django.views import View
class Detail(View):
    def get(self, request, pk): ... # get
    def post(self, request, pk): ... # post
def archive(request, pk): ... # archive
app_name = "shelves"
urlpatterns = [path("<int:pk>/", Detail.as_view(), name="detail"), path("<int:pk>/archive/", archive, name="archive")]
"""


def marked(*targets, server=DJANGO):
    for target in targets:
        server = server.replace(f"# {target}", "# <- target")
    return server


def page(markup, *targets):
    return f"{marked(*targets)}--- templates/page.html\n{markup}\n"


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        ("""é<script>fetch("{% url '$0shelves:detail' 1 %}", {method: "POST"})</script>""", "post"),
        ("""<script>const at = "{% url '$0shelves:detail' 1 %}"; var n = {{ n }};\n$.get(at)</script>""", "get"),
        ("""<script>{% if a %}function go() { $.post("/$0shelves/{{ s.pk|safe }}/") }{% endif %}</script>""", "post"),
        ("""<div data-url="{% url '$0shelves:archive' 1 %}">""", "archive"),
        ("""<a href="{% if a %}/x{% else %}{% url '$0shelves:detail' 1 %}{% endif %}">""", "get"),
        ("""<a href="{{ scheme }}://{{ host }}{% url '$0shelves:detail' 1 %}">""", "get"),
        ("""<b onclick="location.href = '{% url "$0shelves:detail" 1 %}'">""", "get"),
        ("""<a data-turbo-method="post" href="{% url '$0shelves:detail' 1 %}">""", "post"),
        ("""<form method=post action="/$0shelves/{{ pk }}/?next=/">""", "post"),
    ],
)
def test_the_surroundings_give_the_method(markup, target):
    check_handler(page(markup, target), "exact")


@pytest.mark.parametrize(
    ("markup", "status"),
    [
        ("""<div data-url="{% url '$0shelves:detail' 1 %}">""", "ambiguous"),
        ("""<a href="{% url $0item.view %}">""", "unsupported"),
        ("""<a href="{% url '$0account_login' %}">""", "unsupported"),
        ("""{# {% url '$0shelves:archive' 1 %} #}""", "not-a-request"),
        ("""{% comment %}{% url '$0shelves:archive' 1 %}{% endcomment %}""", "not-a-request"),
        ("""<a href="/$0shelves/1/"><![ {{ url_for( }} {% url %}""", "not-a-request"),
    ],
)
def test_what_reaches_no_handler(markup, status):
    check_handler(page(markup), status)


def test_reverse_means_every_handler_and_redirect_the_one_for_get():
    views = "--- views.py\nfrom django.shortcuts import redirect\nfrom django.urls import reverse\ndef f(): return "
    check_handler(f"{marked('get', 'post')}{views}reverse('$0shelves:detail', args=[1])")
    check_handler(f"{marked('get')}{views}redirect('$0shelves:detail', 1)")
    check_handler(f"{marked('get')}{views}redirect(reverse('$0shelves:detail', args=[1]))")


def test_url_for_in_python_is_a_definition():
    app = """
        --- app.py
        from flask import Blueprint, Flask, url_for
        app, desk = Flask(__name__), Blueprint("desk", __name__)
        @desk.get("/")
        def index(): return url_for(".$0index")  # <- target
        app.register_blueprint(desk)
        """
    with opened(app) as fixture:
        assert set(map(fixture.line_of, fixture.workspace.definition(fixture.cursor))) == fixture.targets


def test_a_blueprint_whose_registration_is_not_found_keeps_its_name():
    check_handler(
        """
        --- views.py
        from flask import Blueprint
        desk = Blueprint("desk", __name__)
        @desk.get("/")
        def index(): ...  # <- target
        --- templates/page.html
        <a href="{{ url_for('$0desk.index') }}">
        """,
        "strong",
    )


def test_callers_include_templates():
    markup = """<a href="{% url 'shelves:archive' 1 %}">\n<i hx-post="/shelves/{{ pk }}/archive/">"""
    assert callers(page(markup).replace("def archive", "def $0archive")) == [("templates/page.html", n) for n in (1, 2)]


def test_findings():
    markup = """{% url 'shelves:detial' 1 %} {% url 'account_login' %} <i hx-put="{% url 'shelves:detail' 1 %}">"""
    assert found_wrong(page(markup)) == ["no-route 'shelves:detial'", "wrong-method 'shelves:detail'"]
    assert found_wrong(page(markup + " {# seamline-ignore #}")) == []


def test_a_name_is_missing_from_a_namespace_only_if_all_its_names_are_known():
    fixture = page("{% url 'shelves:history' 1 %}")
    assert found_wrong(fixture) == ["no-route 'shelves:history'"]
    assert found_wrong(fixture.replace('name="archive"', "name=computed()")) == []


def test_completion():
    assert offered(page("{% url 'she$0")) == ["shelves:archive", "shelves:detail"]
    assert offered(page('<i hx-put="/$0">')) == ["/shelves/{{ pk }}/archive/"]
