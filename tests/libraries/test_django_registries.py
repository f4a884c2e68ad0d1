from tests.fixtures import check_handler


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
