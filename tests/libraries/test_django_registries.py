from seamline.answers.gaps.report import doctor
from tests.fixtures import check_handler, check_routes, opened


def test_patterns_from_the_instances_that_applications_register():
    check_handler("""
        --- web/api.js
        fetch(`$0/api/chart/${id}/`)
        --- shop/settings.py
        ROOT_URLCONF = "shop.urls"
        INSTALLED_APPS = ["charts"]
        --- shop/urls.py
        from django.urls import include, path
        from shop.kinds import kinds, spares
        urlpatterns = [path("api/", include(kinds.urls())), path("old/", include(spares.urls()))]
        --- shop/kinds.py
        class Kinds:
            def __init__(self):
                self.known = {}
            def register(self, kind):
                self.known[kind.name] = kind
            def urls(self):
                found = []
                for kind in self.known.values():
                    found += kind.patterns()
                return found
        kinds = Kinds()
        spares = Kinds()
        --- charts/apps.py
        from django.apps import AppConfig
        class Charts(AppConfig):
            def ready(self):
                from shop.kinds import kinds, spares
                from charts.kinds import Chart, OldChart
                spares.register(OldChart())
                kinds.register(Chart())
        --- charts/kinds.py
        from django.urls import path
        def old(request, id): ...
        def show(request, id): ...  # <- target
        class Chart:
            name = "chart"
            def patterns(self):
                return [path("chart/<int:id>/", show)]
        class OldChart:
            name = "old"
            def patterns(self):
                return [path("chart/<int:id>/", old)]
    """)


SITE = """
    --- settings.py
    ROOT_URLCONF = "urls"
    --- shared.py
    from django.urls import path
    VIEWS = {}
    def shown_for(model, route):
        def register(view):
            VIEWS.setdefault(model, []).append({"view": view, "route": route})
            return view
        return register
    def patterns_for(model):
        return [path(f"{one['route']}/", one["view"].as_view()) for one in VIEWS[model]]
    --- pots/views.py
    from django.views import View
    from shared import shown_for
    @shown_for("pot", "glaze")
    class Glaze(View):
        def post(self, request, pk): ...
    @shown_for("lid", "fit")
    class Fit(View):
        def get(self, request, pk): ...
    --- pots/apps.py
    def ready():
        from pots import views
    --- urls.py
    from django.urls import include, path
    from shared import patterns_for
    urlpatterns = [path("pots/<int:pk>/", include(patterns_for("pot")))]
"""


def test_a_helper_makes_patterns_of_a_table_that_decorators_fill():
    check_routes(SITE, ["POST /pots/{pk}/glaze/ post"])


def test_a_view_that_was_not_followed_is_a_gap_and_no_library_s():
    text = """
    --- settings.py
    ROOT_URLCONF = "urls"
    --- urls.py
    from django.contrib.auth.views import LoginView
    from django.urls import path
    def home(request): ...
    urlpatterns = [path("", home), path("login/", LoginView.as_view()), path("pots/", globals()[input()])]
    --- web/pots.ts
    export const load = () => fetch("$0/pots/")
    """
    with opened(text) as fixture:
        assert "its handler could not be followed" in fixture.workspace.handler(fixture.cursor).reason
        [gap] = [one for one in doctor(fixture.workspace.analysis).gaps if one.code == "unread-routes"]
    assert gap.message.startswith("routes under `/pots")
